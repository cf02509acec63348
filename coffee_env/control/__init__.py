"""How calls get chosen: the plan and its executor, scripted players and tuned settings."""
