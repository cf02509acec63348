"""The coffee market."""
