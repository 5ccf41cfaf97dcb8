"""Sentences, tables, scripts and the HTML report."""
