"""Every way of showing an evaluation. Outputs measure nothing and decide nothing."""
