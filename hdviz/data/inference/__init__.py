"""From a grid of cells to a layout: what each row and column is."""
