"""Talking to a database. What differs between families is in one module each."""

from .database import Database
from .driver import Driver, Expression, Kind, TableName
from .snapshot import Snapshot

__all__ = ["Database", "Driver", "Expression", "Kind", "Snapshot", "TableName"]
