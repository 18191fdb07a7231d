"""Layers of configuration: built-in, then the user's own, then an environment, then the command line."""

import re
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any, cast

from kedro.config import OmegaConfigLoader
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from carpal.errors import UserError, suggest
from carpal.project import BUILT_IN_CONF

# Kedro registers its resolvers in a way that OmegaConf has deprecated, which is nothing that our users can act on.
warnings.filterwarnings("ignore", module="kedro.config")


class LayeredConfig(OmegaConfigLoader):
    """Unlike Kedro's loader, it needs no conf/ of the user's, merges key by key, and keeps conf/local under `--env`."""

    def __getitem__(self, key: str) -> dict[str, Any]:
        if key not in self.config_patterns or key in self.data:
            return super().__getitem__(key)
        self._register_runtime_params_resolver()
        merged: dict[str, Any] = {}
        for folder in self._folders():
            merged = _merge(merged, self._read(folder, key))
        return merged

    def _folders(self) -> list[Path]:
        roots = dict.fromkeys([BUILT_IN_CONF.resolve(), Path(self.conf_source).resolve()])
        known = {"local"} | {path.name for root in roots for path in root.glob("*") if path.is_dir()}
        if self.env and self.env not in known:
            raise UserError(f"There is no environment '{self.env}'. {suggest(self.env, sorted(known))}")
        names = dict.fromkeys(["base", "local", self.env or "local"])
        # A clone's conf/local belongs to runs in that clone, not to every folder from which its package is used.
        folders = [root / name for name in names for root in (list(roots)[-1:] if name == "local" else roots)]
        return [folder for folder in folders if folder.is_dir()]

    def _read_dir_configs(self, *args: Any, **kwargs: Any) -> dict[Path, Any]:
        # Kedro takes the files from a set, so a section's order, and with it a content key, would vary between runs.
        return dict(sorted(super()._read_dir_configs(*args, **kwargs).items()))

    def _read(self, folder: Path, key: str) -> dict[str, Any]:
        try:
            return self.load_and_merge_dir_config(str(folder), self.config_patterns[key], key, set(), False)
        except (YAMLError, OmegaConfBaseException, ValueError, AttributeError, OSError) as error:
            raise UserError(f"The {key} in {folder} cannot be read. Correct this and run again:\n{error}") from None


def parse_params(texts: Iterable[str]) -> dict[str, Any]:
    """`--params` as nested dicts. Unlike in Kedro, a value may hold commas, as lists and file names do."""
    pairs = [pair.strip() for text in texts for pair in re.split(r",(?=\s*[\w.-]+=)", text) if pair.strip()]
    for pair in pairs:
        if not re.match(r"[\w.-]+=", pair):
            raise UserError(f"'{pair}' in --params is not KEY=VALUE. Write, for example, severity.file=hands.xlsx.")
    try:
        return cast(dict[str, Any], OmegaConf.to_container(OmegaConf.from_dotlist(pairs)))
    except (YAMLError, OmegaConfBaseException) as error:
        raise UserError(f"--params cannot be read. Put odd values in quotes, or in conf/local:\n{error}") from None


def _merge(below: dict[str, Any], above: dict[str, Any]) -> dict[str, Any]:
    # OmegaConf.merge would raise on a list in place of a section, before the parameters' check could name the key.
    merged = dict(below)
    for key, value in above.items():
        if isinstance(below.get(key), dict) and isinstance(value, dict | None):
            value = _merge(below[key], value or {})
        merged[key] = value
    return merged
