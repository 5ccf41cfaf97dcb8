"""What would happen if? Curves, sweeps, normality, phase diagrams, comparisons and plans."""
