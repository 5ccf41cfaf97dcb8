"""A covariance matrix at one p, stored by its structure."""
