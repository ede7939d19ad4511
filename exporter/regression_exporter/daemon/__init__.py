"""The long-running exporter: refreshes on a schedule, and a web server that never waits for them."""
