"""The kernels that turn a plan into a day's work. They read a `Shop` and nothing secret."""
