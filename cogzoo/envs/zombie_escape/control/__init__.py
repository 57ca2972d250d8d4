"""Playing Zombie Escape well: look-ahead tactics, a solver, and a controller with human limits."""
