"""Whether a column's values have moved from the reference's."""
