"""The players of this market's scenarios in the suites `hard` and `quick`, with a module for each."""
