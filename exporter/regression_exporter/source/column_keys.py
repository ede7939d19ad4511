"""Which columns a model needs."""

from collections.abc import Sequence

from ..config import Model


def column_keys(model: Model) -> dict[str, str]:
    """Each column of the model's own table, with the config key that names it."""
    interval = model.prediction_interval
    named: dict[str, Sequence[str | None]] = {
        "timestamp": [model.timestamp],
        "prediction": [model.prediction],
        "actual": [model.actual],
        "id": model.id,
        "version": [model.version],
        "features.numeric": model.features.numeric,
        "features.categorical": model.features.categorical,
        "segments": model.segments,
        "baseline": [model.baseline],
        "prediction_interval": [interval.lower, interval.upper] if interval else [],
        "quantiles": list(model.quantiles.values()),
        "reference.prediction": [model.reference.prediction] if model.reference else [],
    }
    return {name: key for key, names in reversed(named.items()) for name in names if name}
