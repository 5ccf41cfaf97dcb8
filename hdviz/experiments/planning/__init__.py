"""How many samples a study needs, from a scenario or from a pilot."""
