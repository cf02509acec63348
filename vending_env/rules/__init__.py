"""What calls and time do to a shop, as compiled kernels."""
