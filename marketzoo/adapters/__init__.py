"""Seats for other people's agents, harnesses and trainers. Each module needs its library's extra."""
