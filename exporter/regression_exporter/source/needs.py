"""Which columns a model needs, and which of them a held-out reference may lack."""

import pyarrow as pa

from ..config import Model, Settings


def column_keys(model: Model) -> dict[str, str]:
    """Each column of the model's own table, with the config key that names it."""
    interval = model.prediction_interval
    named = {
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
        "reference.prediction": [model.reference and model.reference.prediction],
    }
    return {name: key for key, names in reversed(named.items()) for name in names if name}


def required_in_reference(settings: Settings) -> set[str]:
    return set(settings.roles)


def completed(reference: pa.Table, settings: Settings) -> pa.Table:
    """A held-out reference with NULL for each optional column that it lacks, and no partial timestamp."""
    optional = {*settings.number_columns, *settings.category_columns} - required_in_reference(settings)
    for name in sorted(optional - set(reference.column_names)):
        reference = reference.append_column(name, pa.nulls(reference.num_rows))
    if settings.timestamp in reference.column_names and reference[settings.timestamp].null_count:
        reference = reference.drop_columns(settings.timestamp)
    return reference
