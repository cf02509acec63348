"""Every use of Numba's and LLVM's private parts. Check these files when raising Numba's cap."""
