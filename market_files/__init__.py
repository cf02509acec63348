"""Reading users' spreadsheets, and writing files so that a crash loses nothing."""

from market_files.writing import Busy, Output, alone_with

__all__ = ["Busy", "Output", "alone_with"]
