"""Tables to Plotly figures, in one visual language."""
