"""Sweeps, plans, estimates from data, validation and the automatic choice of rule."""
