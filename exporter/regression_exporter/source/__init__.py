"""From a database to rows: building the queries, running them, and keeping what has not changed."""
