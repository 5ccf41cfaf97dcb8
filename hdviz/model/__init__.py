"""Scenarios: means, covariances, noise and sample sizes as functions of p."""
