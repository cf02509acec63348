"""The bazaar's commands, `study` and `judge`, and its place in the demo and the benchmarks."""
