"""What a firm sees in the second version: its arrays, its text and its look-ups."""
