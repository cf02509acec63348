"""Coffee's place in the demo."""
