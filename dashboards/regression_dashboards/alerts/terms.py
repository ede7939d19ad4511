"""What the rows of the alert table share."""

from datetime import timedelta

from .selectors import selector
from .vector import Vector

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)

# What one alert is about. Replicas are in neither, so none of them alerts twice.
MODEL = ("model", "window")
VERSION = ("model", "model_version", "window")


def in_alert_window(vector: Vector) -> Vector:
    return vector.where(selector("alert_window_info").equals(1))


def raised(verdict: str, **labels: str) -> Vector:
    return in_alert_window(selector(verdict, **labels).equals(1))
