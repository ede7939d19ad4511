"""The config file as typed, validated values."""

from .files import load_config
from .load import validate
from .model import Config, Labels, Model, Reference
from .settings import ALL, Settings

__all__ = ["ALL", "Config", "Labels", "Model", "Reference", "Settings", "load_config", "validate"]
