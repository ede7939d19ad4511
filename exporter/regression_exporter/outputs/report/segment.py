"""One segment's rows, on both sides, evaluated as if they were the whole model."""

from ...data.arrays import where
from ...data.dataset import Dataset, WindowRows
from ...data.levels import NULL, label, nameable
from ...data.rows import MISSING, Rows
from ...errors import ConfigError
from ...stats.evaluate import evaluate_window
from ...stats.reference import PreparedReference
from ...stats.results import WindowResult
from ...words import suggestion


def parse_segment(text: str) -> tuple[str, str]:
    column, equals, value = text.partition("=")
    if not equals:
        raise ConfigError(f"{text!r} is no segment; write COLUMN=VALUE, such as city=Lyon")
    return column, value


def of_segment(result: WindowResult, column: str, value: str, *, rows: bool) -> WindowResult:
    """Without `rows`, a rare value is refused in the same words as one that does not exist."""
    # Fitting an estimator for one segment would take longer than all the rest.
    settings = result.settings.model_copy(update={"estimate": False, "detail": "summary"})
    columns = list(dict.fromkeys((*settings.segments, *settings.features.categorical)))
    if column not in columns:
        fix = suggestion(column, columns) if columns else "list it under `segments`"
        raise ConfigError(f"{column!r} is no segment column or categorical feature; {fix}")
    values = _values(result, column, rows=rows)
    if value not in values:
        fix = suggestion(value, values) if values else "choose another window"
        raise ConfigError(f"window {result.window} has no segment {value!r} of {column!r}; {fix}")

    def pick(source: Rows) -> Rows:
        levels = [label(level) for level in (None, *source.categories[column].levels)]
        code = MISSING + (levels.index(value) if value in levels else -1)
        return source.take(where(source.categories[column].codes == code))

    def narrowed(data: WindowRows) -> WindowRows:
        parts = {whole: Dataset(pick(whole.rows), whole.period) for whole in set(data)}
        return WindowRows(parts[data.fresh], parts[data.quality])

    version, reference = result.version, result.reference
    references = {version: PreparedReference(settings, narrowed(reference.data))} if reference else {}
    itself = version if reference and not result.drift else None
    return evaluate_window(
        settings, result.window, {version: narrowed(result.current.data)}, references, itself
    )[0]


def _values(result: WindowResult, column: str, *, rows: bool) -> list[str]:
    fewest = 1 if rows else result.settings.min_cell_rows
    values = set()
    for dataset in result.current.data:
        categories = dataset.rows.categories[column]
        counts = categories.counts()
        named = counts > 0 if rows else nameable(counts, fewest)
        values |= {label(level) for level, shown in zip(categories.levels, named, strict=True) if shown}
        if len(dataset.rows) - counts.sum() >= fewest:
            values.add(NULL)
    return sorted(values)
