"""Coffee's judge of collusion, and its place in the demo."""
