"""The benchmarks of `marketzoo bench`. Each figure stands beside a baseline from the same run."""
