"""How a classifier learns from some rows of a study, and answers for others."""
