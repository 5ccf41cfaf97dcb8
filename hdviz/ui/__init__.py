"""Widgets, state, caches and lessons."""
