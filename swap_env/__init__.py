"""The swap market."""
