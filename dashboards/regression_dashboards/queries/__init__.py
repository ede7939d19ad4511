"""PromQL, apart from how it is drawn."""
