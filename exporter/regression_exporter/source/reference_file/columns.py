"""Finding the config's columns among a file's."""

import re

from ...config import Settings
from ...errors import EvaluationError
from ...words import column_suggestion


def loosely(name: str) -> str:
    return re.sub(r"[\s_]+", " ", name).strip().casefold()


def find_columns(names: list[str], settings: Settings, *, listing: bool = True) -> dict[str, int]:
    """Where each of the settings' columns is: by its exact name, or else whatever its case and spacing.

    An error lists the names only with `listing`.
    """
    positions = {}
    for wanted in settings.columns:
        found = [index for index, name in enumerate(names) if name == wanted]
        found = found or [index for index, name in enumerate(names) if loosely(name) == loosely(wanted)]
        if len(found) > 1:
            raise EvaluationError(
                f"it has {len(found)} columns named {wanted!r}; remove or rename all but one"
            )
        if found:
            positions[wanted] = found[0]
        elif wanted not in settings.optional_in_reference:
            fix = column_suggestion(wanted, names, listing=listing)
            raise EvaluationError(f"it has no column {wanted!r}; {fix}")
    return positions
