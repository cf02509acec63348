"""What calls and time do to the floor."""
