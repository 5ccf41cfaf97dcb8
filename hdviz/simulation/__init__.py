"""Samplers and the chunked runner. Independent of the theory, so that each checks the other."""
