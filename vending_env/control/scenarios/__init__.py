"""The players of this market's scenarios in `quick` and `hard`, with a module for each scenario."""
