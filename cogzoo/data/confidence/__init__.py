"""Reading any laboratory's table of choices and confidence."""
