"""Which models are this replica's."""

import re
from hashlib import sha256
from typing import NamedTuple, Self

from ..errors import ConfigError


class Shard(NamedTuple):
    number: int = 0
    of: int = 1

    @classmethod
    def parse(cls, text: str) -> Self:
        match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
        if match is None or int(match[1]) >= int(match[2]):
            raise ConfigError(f"--shard {text} is not I/N with I from 0 to N-1; two shards are 0/2 and 1/2")
        return cls(int(match[1]), int(match[2]))

    def holds(self, model_name: str) -> bool:
        """Depends on the name alone, so that replicas agree while a new config rolls out."""
        return int.from_bytes(sha256(model_name.encode()).digest()[:8]) % self.of == self.number
