"""The rule policies of the CoffeeBench 2.0 paper. They write messages, so they are plain Python."""
