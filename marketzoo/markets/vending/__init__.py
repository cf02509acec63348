"""Vending's commands, `fit` and `gate`, and its place in the demo."""
