"""The pictures that only lessons draw."""
