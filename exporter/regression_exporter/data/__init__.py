"""Rows, periods and sums: the types that sources produce and statistics read."""
