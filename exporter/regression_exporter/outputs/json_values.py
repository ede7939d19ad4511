"""Results as values that strict JSON can hold."""

import base64
import math
from typing import Any

import numpy as np


def json_values(value: Any) -> Any:
    """An undefined number becomes None. An array becomes base64, which is exact and half as long as text."""
    if isinstance(value, np.ndarray):
        finite = np.where(np.isfinite(value), value, np.nan).astype("<f8")
        return {"float64": base64.b64encode(finite.tobytes()).decode()}
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: json_values(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [json_values(part) for part in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
