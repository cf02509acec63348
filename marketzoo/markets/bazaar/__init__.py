"""The bazaar's commands, `study`, `judge` and `accuracy`, and its place in the demo and the benchmarks."""
