"""How a model is learned from training samples, calibrated and kept."""
