"""A classifier trained on a whole study: its predictions, its file and its estimator."""
