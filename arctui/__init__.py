"""A terminal debugger for the Ori compiler's reference-counting pipeline."""

__version__ = "0.1.0"
