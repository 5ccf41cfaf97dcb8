"""Every chart, table and sentence about a data set, with its caption: for the page and report."""
