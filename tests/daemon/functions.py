"""Custom metrics that misbehave on request."""

import threading

import numpy as np

hanging, released = threading.Event(), threading.Event()


def fussy(actual, prediction):
    """Raises at an error of 7, and hangs at an error of 9 until released."""
    error = float(np.mean(prediction - actual))
    if error == 7:
        raise ZeroDivisionError("seven is unlucky")
    if error == 9:
        hanging.set()
        released.wait()
    return error
