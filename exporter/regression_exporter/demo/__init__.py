"""A simulated delivery service, to try the exporter without a database of your own."""
