"""The first version's compiled batches, over the second's records."""
