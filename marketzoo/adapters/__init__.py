"""Scenarios for other people's harnesses and trainers. Each module needs the extra of its library."""
