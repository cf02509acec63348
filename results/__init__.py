"""What `make results` measures for docs/results.md."""
