"""For more rows than may be loaded: the database computes exact sums, and sends a sample of bounded size."""

from .datasets import InDatabase

__all__ = ["InDatabase"]
