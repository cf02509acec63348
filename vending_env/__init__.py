"""The vending market."""
