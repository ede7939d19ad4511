"""A model's memory: what is usual for it, what has changed lately, and since when."""
