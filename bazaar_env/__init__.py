"""The bazaar market."""
