"""What the paper's theory says of a data set."""
