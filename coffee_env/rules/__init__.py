"""What calls and time do to a coffee world."""
