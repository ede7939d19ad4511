"""From rows to results and findings, with no I/O and no clock. `evaluate.Evaluator` is the way in."""
