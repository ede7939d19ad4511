"""Looking at a table for its user: `init` writes a config, and `check` finds the mistakes in one."""
