"""The place of coffee's second version in the demo, the benchmarks and the judge."""
