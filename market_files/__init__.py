"""Reading users' spreadsheets, and writing files so that a crash loses nothing."""

from market_files.spreadsheets import MissingColumn, Sheet, read_sheet
from market_files.writing import Busy, Output, alone_with

__all__ = ["Busy", "MissingColumn", "Output", "Sheet", "alone_with", "read_sheet"]
