"""Pure functions of arrays: no I/O and no clock. `window.evaluate_window` is the way in."""
