"""The report on a data set: one HTML file, with the Python that gives its numbers."""
