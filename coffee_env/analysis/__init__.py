"""What is found out about an episode: its charts and diagnostics."""
