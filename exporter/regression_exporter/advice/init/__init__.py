"""From a table to a commented config that runs unchanged."""
