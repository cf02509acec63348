"""The bazaar's `study`, its judge, and its place in the demo."""
