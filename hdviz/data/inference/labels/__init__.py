"""Where the classes come from: a field of the table, or a label file joined by sample id."""
