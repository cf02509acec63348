"""The place of coffee's second version in the demo and the judge."""
