"""Bounds on input and output. docs/operations.md says what happens past each."""

CONFIG_BYTES = 4 * 2**20
CONFIG_DEPTH = 20
CONFIG_VALUES = 500_000  # after aliases are expanded
MODELS = 2_000
WINDOWS = 10
FEATURES = 1_000
SEGMENT_COLUMNS = 10
VERSIONS = 30  # named in one window; the rest are pooled
NAME_LENGTH = 200
PLOT_FEATURES = 20
SEGMENTS = 50  # named values of one segment column; the rest are pooled
DEGRADED_SEGMENTS = 10  # of those names, the most that go to the worst and not to the largest
SAMPLE_ROWS = 100_000  # of one version in one period, above `max_rows`
SAMPLE_BYTES = 64 * 2**20  # of all versions in one period, where rows are wider than ROW_BYTES
ROW_BYTES = 256  # 32 columns: what each row of `max_rows` and `max_total_rows` has room for
MODEL_BYTES = 5_000_000 * ROW_BYTES  # of a model's windows, or its reference, unless `max_rows` is raised
TOTAL_BYTES = 50_000_000 * ROW_BYTES  # of all models, unless `max_total_rows` is raised
WORST_ROWS = 100  # that the report lists, and so that the database sends above `max_rows`
SEGMENT_LEVELS = 10_000  # the largest of a column, that the database sums apart; the rest are pooled
CENSUS_VERSIONS = 10_000  # the largest, that the database tells apart above `max_rows`
SERIES_PER_MODEL = 500_000
BACKFILL_POINTS = 100_000  # instants in one backfill or replay
REFERENCE_FILE_BYTES = 4 * 2**30  # once it is decompressed
