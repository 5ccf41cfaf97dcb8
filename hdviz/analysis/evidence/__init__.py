"""How far a classifier's result can be trusted: folds, intervals, tests and verdicts."""
