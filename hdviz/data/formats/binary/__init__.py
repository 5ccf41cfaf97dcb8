"""Formats that store typed values, each read with its own library, loaded on demand."""
