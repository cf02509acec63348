"""What is found out about an episode of the second version: its charts, diagnostics and sham trades."""
