"""Coffee's place in the demo and the benchmarks."""
