"""The automatic rule: its forms of the data, its candidates and their average."""
