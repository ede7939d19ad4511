"""One config from several files and folders. On a reload, a file with a mistake keeps its last good form."""

from pathlib import Path

from .. import limits
from ..errors import ConfigError
from .load import validate
from .model import Config, ranked
from .yaml_file import read_document


def load_config(*paths: Path) -> Config:
    config, problems = ConfigFiles(*paths).read()
    if problems:
        raise ConfigError("\n".join(problems.values()))
    return config


class ConfigFiles:
    def __init__(self, *paths: Path) -> None:
        self._paths = paths
        self._in_use: dict[Path, Config] = {}

    def read(self) -> tuple[Config, dict[Path, str]]:
        """The config, and what is wrong with each file that was refused. Raises if nothing is left."""
        files, configs, problems = self._files(), dict[Path, Config](), dict[Path, str]()

        def refuse(file: Path, problem: str) -> None:
            problems[file] = problem
            configs.pop(file, None)
            if file in self._in_use:
                configs[file] = self._in_use[file]

        for file in files:
            try:
                configs[file] = validate(Config, read_document(file), file)
            except ConfigError as error:
                refuse(file, str(error))
        while clash := self._clash(configs):
            refuse(*clash)
        if not configs:
            raise ConfigError("\n".join(problems.values()))
        config = _joined([configs[file] for file in files if file in configs])
        self._in_use = configs
        return config, problems

    @property
    def in_use(self) -> set[Path]:
        return set(self._in_use)

    def _files(self) -> list[Path]:
        """In the order of their names."""
        files: dict[Path, Path] = {}
        for path in self._paths:
            found = [path]
            if path.is_dir():
                found = [one for one in path.glob("[!.]*") if one.suffix.lower() in (".yml", ".yaml")]
                if not found:
                    raise ConfigError(f"{path} holds no .yml or .yaml file; name the folder of the configs")
            files |= {file.resolve(): file for file in found}
        return sorted(files.values(), key=lambda file: (file.name, file))

    def _clash(self, configs: dict[Path, Config]) -> tuple[Path, str] | None:
        """A file that has newly taken the name of another file's model."""
        owners: dict[str, Path] = {}
        for file, config in configs.items():
            for model in config.models:
                if (other := owners.setdefault(model.name, file)) != file:
                    had = file in self._in_use and any(
                        one.name == model.name for one in self._in_use[file].models
                    )
                    late, first = (other, file) if had else (file, other)
                    return late, f"{late}: {first} has a model named {model.name!r} too; rename one"
        return None


def _joined(configs: list[Config]) -> Config:
    models = [model for config in configs for model in config.models]
    if len(models) > limits.MODELS:
        raise ConfigError(
            f"the files hold over {limits.MODELS:,} models; run an exporter for each group of them"
        )
    budgets = [config.max_total_rows for config in configs if "max_total_rows" in config.model_fields_set]
    budget = min(budgets, default=configs[0].max_total_rows)
    return configs[0].model_copy(update={"models": ranked(models), "max_total_rows": budget})
