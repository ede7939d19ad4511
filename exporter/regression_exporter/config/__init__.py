"""The config file as typed, validated values."""

from .load import load_config, validate
from .model import Config, Labels, Model, Reference
from .settings import Settings

__all__ = ["Config", "Labels", "Model", "Reference", "Settings", "load_config", "validate"]
