"""The `carpal` command. Each subcommand's module loads only when it is used."""

from importlib import import_module
from typing import Any

import click

from carpal.errors import UserError

COMMANDS = ("init", "fetch", "check", "run", "predict", "validate", "serve")


class Commands(click.Group):
    def __init__(self, names: tuple[str, ...], **options: Any) -> None:
        super().__init__(**options)
        self._names = names

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._names)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"carpal.cli.{cmd_name}").command if cmd_name in self._names else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            raise  # as in `carpal predict ... | head`, which click ends quietly
        except OSError as error:
            raise click.ClickException(describe_os_error(error)) from None


def describe_os_error(error: OSError) -> str:
    where = f" ({error.filename})" if error.filename else ""
    return (
        f"A file could not be read or written: {error.strerror or error}{where}. Check that the disk has free space, "
        "that you may write to the folder, and that no other program has the file open."
    )


main = click.version_option(package_name="carpal")(
    Commands(
        COMMANDS,
        name="carpal",
        help="Severity grading, diagnosis and recovery forecasts for carpal tunnel syndrome.",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
)

# Kedro looks for this name, and lets its commands take the place of its own.
cli = Commands(("run",), name="carpal")
