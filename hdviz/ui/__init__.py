"""Widgets and state: the only part that imports Streamlit."""
