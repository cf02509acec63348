"""Fitting a world to an operator's own sales log."""
