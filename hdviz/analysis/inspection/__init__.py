"""Closer looks at a study: its main directions, its features and its spectrum."""
