"""What calls and time do to the world. A call's rule takes the world, the caller and the tool's arguments."""
