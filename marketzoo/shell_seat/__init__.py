"""One seat of a recorded episode, played by shell commands."""
