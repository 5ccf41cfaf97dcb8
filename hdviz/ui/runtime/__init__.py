"""The server, long work, and every patch to Streamlit."""
