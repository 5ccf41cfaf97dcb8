"""How far a classifier's result can be trusted: held-out answers, intervals and tests."""
