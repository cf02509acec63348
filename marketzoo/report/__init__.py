"""Records as one HTML file that works offline. Python gathers the data, and the scripts in page/ draw it."""

from marketzoo.report.writing import write_report

__all__ = ["write_report"]
