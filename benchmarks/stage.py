"""What the benchmarks of one run share. Each part is made when it is first needed."""

from contextlib import ExitStack
from datetime import datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from regression_exporter.config import load_config
from support.command import write_config

from .data import Data
from .databases import PostgreSQL


class Stage(ExitStack):
    def __init__(self, scale: float) -> None:
        super().__init__()
        self.scale = scale
        self.directory = Path(self.enter_context(TemporaryDirectory(prefix="benchmark-")))
        self._made = {}
        self._numbers = count()

    def shared(self, make, *arguments):
        """`make(stage, *arguments)`, called once."""
        key = (make, *arguments)
        if key not in self._made:
            self._made[key] = make(self, *arguments)
        return self._made[key]

    def data(self, rows: int, reference_rows: int = 100_000, **shape) -> Data:
        # Under 1,000 reference rows, the tools choose other drift tests.
        return Data(max(int(rows * self.scale), 500), max(int(reference_rows * self.scale), 2_000), **shape)

    def both_kinds(self, rows: int) -> list[Data]:
        return [self.data(rows, precise=precise) for precise in (False, True)]

    def database(self, family=PostgreSQL):
        return self.shared(_database, family)

    def table(self, data: Data, family=PostgreSQL) -> str:
        """The name of a table of these rows, which must stay as it is."""
        return self.shared(Stage.load, data, family)

    def load(self, data: Data, family=PostgreSQL) -> str:
        """The name of a new table of these rows."""
        return self.new_table(data.tables(), family)

    def new_table(self, tables, family=PostgreSQL, indexes=("ts",)) -> str:
        name = f"t{next(self._numbers)}"
        self.database(family).load(name, tables, indexes)
        return name

    def model(self, data: Data, table: str | None = None, **keys) -> dict:
        """With one window, on PostgreSQL."""
        return data.model(self.database().url, table or self.table(data), windows=["24h"], **keys)

    def config(self, *models: dict) -> Path:
        return write_config(Path(mkdtemp(dir=self.directory)), *models)

    def parsed(self, *models: dict):
        return load_config(self.config(*models)).models


def _database(stage, family):
    return family(stage, stage.directory)


def iso(instant: datetime) -> str:
    return f"{instant:%Y-%m-%d %H:%M:%S}"
