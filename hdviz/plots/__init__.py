"""The `plot_*` functions: each works out one of the pages' charts, as a Plotly figure."""
