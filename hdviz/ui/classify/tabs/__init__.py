"""The page's tabs, each a function of the analysis and the placeholders. Only the open one runs."""
