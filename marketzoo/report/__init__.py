"""Records as one HTML file that works offline. Python gathers the data, and the scripts in page/ draw it."""

from marketzoo.report.writing import REPORT_FILE, write_report

__all__ = ["REPORT_FILE", "write_report"]
