"""The page's tabs, each a function of the case and the placeholders. Only the open one runs."""
