"""The numbers that only lessons need."""
