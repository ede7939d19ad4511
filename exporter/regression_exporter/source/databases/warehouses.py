"""The SQL of BigQuery, Databricks and Snowflake. It follows their manuals, and has met no server."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

import sqlalchemy as sa

from ...errors import EvaluationError
from .driver import Expression, Kind, first_of, json_paths, share_of_range
from .generic import Generic


class _Warehouse(Generic):
    tells_hours = True

    def json_text(self, column: Expression, kind: Kind, keys: Sequence[str]) -> Expression:
        raise EvaluationError(
            f"{self.url.get_backend_name()} cannot be asked for a key inside a column; "
            f"select {'.'.join(keys)} as a column of its own in a `query`"
        )

    def seconds(self, timestamp: Expression) -> Expression:
        return sa.func.unix_seconds(sa.cast(timestamp, sa.TIMESTAMP))


class BigQuery(_Warehouse):
    # With these known, no values need be looked at, which would bill for the whole column.
    kinds_by_code: ClassVar[Mapping[str, Kind]] = {
        "TIMESTAMP": "instant",
        "DATETIME": "timestamp",
        "DATE": "date",
    }

    def json_text(self, column: Expression, kind: Kind, keys: Sequence[str]) -> Expression:
        paths = (sa.literal(path, literal_execute=True) for path in json_paths(keys))  # no parameter will do
        return first_of(sa.func.json_value(column, path) for path in paths)

    def uniform_hash(self, values: Sequence[Expression]) -> Expression:
        return share_of_range(sa.func.farm_fingerprint(sa.func.to_json_string(sa.func.struct(*values))))


class Databricks(_Warehouse):
    def uniform_hash(self, values: Sequence[Expression]) -> Expression:
        return share_of_range(sa.func.xxhash64(*values))


class Snowflake(_Warehouse):
    def seconds(self, timestamp: Expression) -> Expression:
        return sa.extract("epoch_second", timestamp)

    def uniform_hash(self, values: Sequence[Expression]) -> Expression:
        return share_of_range(sa.func.hash(*values))
