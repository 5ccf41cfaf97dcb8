"""What is done to a table before a rule sees it."""
