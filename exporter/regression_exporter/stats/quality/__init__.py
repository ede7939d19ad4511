"""How wrong the predictions are, and whether that is worse than it may be."""
