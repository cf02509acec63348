"""Reading users' spreadsheets, and writing files so that a crash loses nothing."""

from market_files.spreadsheets import MissingColumn, Sheet, read_sheet
from market_files.writing import replacing

__all__ = ["MissingColumn", "Sheet", "read_sheet", "replacing"]
