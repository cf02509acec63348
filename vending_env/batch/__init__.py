"""Many worlds stepped in compiled kernels, for the vector env."""
