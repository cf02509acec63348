"""What an agent may know: its typed view, its arrays, its text and the results of look-ups."""
