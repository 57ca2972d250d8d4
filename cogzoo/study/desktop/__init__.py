"""`cogzoo play`: a person in a window."""
