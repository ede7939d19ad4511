"""The HTTP side. It runs on one event loop, so a slow client costs a socket and never a thread."""
