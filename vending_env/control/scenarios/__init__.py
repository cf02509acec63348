"""The players of this market's scenarios in the suites `quick` and `hard`, with a module for each scenario."""
