"""The players of this market's scenarios in the suite `quick`, with a module for each scenario."""
