"""What could mislead in a table: copies, wild cells, outlying samples and missing values."""
