"""Plans, discrete actions and scripted players in the second version."""
