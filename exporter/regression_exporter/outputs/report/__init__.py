"""The HTML report, the JSON profile and the status page: views of results, which measure nothing."""
