"""From the bytes of a file, through a grid of cells and a layout, to a data set."""
