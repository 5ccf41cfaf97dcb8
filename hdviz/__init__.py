"""Yata and Aoshima's bias-corrected distance classifier: theory, simulation and data."""

import lazy_loader

# The stub beside this file lists the names. Each loads on first use, so the import stays cheap.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
