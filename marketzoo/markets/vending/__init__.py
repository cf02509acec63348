"""Vending's commands, `fit` and `gate`, its judge, and its place in the demo."""
