"""People beside agents, on the trials that those people played."""
