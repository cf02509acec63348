"""The audit: six failures, each followed through five stages, with the calls that show it."""
