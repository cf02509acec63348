"""The swap floor's command, `interview`, and its place in the demo."""
