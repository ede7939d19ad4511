"""What the person on call asks next: why the error rose, how bad it is now, which version is better."""
