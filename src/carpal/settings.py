"""Kedro's settings. Importing the package has already turned telemetry off."""

from carpal.project.config import LayeredConfig
from carpal.project.context import CheckedContext
from carpal.project.session import Session

CONFIG_LOADER_CLASS = LayeredConfig
CONTEXT_CLASS = CheckedContext
SESSION_CLASS = Session

# kedro-viz's hooks would write about each run outside output_dir.
DISABLE_HOOKS_FOR_PLUGINS = ("kedro-telemetry", "kedro-viz")
