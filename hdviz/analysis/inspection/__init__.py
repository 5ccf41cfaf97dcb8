"""Closer looks at a study: its main directions and its features."""
