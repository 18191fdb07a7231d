"""`carpal run`, which is also this project's `kedro run`."""

import os
from pathlib import Path
from typing import Any

import click

from carpal.errors import UserError

_RESUME = "Earlier results are as they were. Run the same command again to resume."


def _names(ctx: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[str]:
    return [name.strip() for text in given for name in text.split(",") if name.strip()]


def _list_option(*flags: str, help: str) -> Any:
    return click.option(*flags, multiple=True, callback=_names, metavar="A,B", help=help)


@click.command("run")
@_list_option("--pipeline", "--pipelines", "-p", "pipeline_names", help="Run these pipelines and what they need.")
@click.option(
    "--env", "-e", envvar="KEDRO_ENV", help="base, quick, paper, tuned, cluster, or a folder of yours in conf/."
)
@click.option("--params", multiple=True, metavar="K=V,K=V", help="For example severity.file=hands.xlsx,output_dir=out.")
@click.option("--conf-source", type=click.Path(exists=True, file_okay=False), help="Your configuration, if not conf/.")
@_list_option("--tags", "-t", help="Keep to these studies: severity, diagnosis, progression.")
@_list_option("--nodes", "-n", "node_names", help="Run these nodes and what they need.")
@_list_option("--from-nodes", help="Run these nodes and all that follows from them.")
@_list_option("--to-nodes", help="Stop at these nodes.")
@_list_option("--from-inputs", help="Run all that follows from these datasets.")
@_list_option("--to-outputs", help="Make only these datasets.")
@_list_option("--namespaces", "-ns", help="Run the nodes of these stages and what they need.")
def command(env: str | None, params: tuple[str, ...], conf_source: str | None, **selection: list[str]) -> None:
    """Run the pipelines, reusing finished work. A study with no file uses simulated data."""
    from carpal.cli import describe_os_error

    try:
        _run(env, params, conf_source, selection)
    except UserError as error:
        raise click.ClickException(str(error)) from None
    except OSError as error:
        raise click.ClickException(f"{describe_os_error(error)} {_RESUME}") from None
    except KeyboardInterrupt:
        click.echo(f"\nStopped. {_RESUME}", err=True)
        raise SystemExit(130) from None


def _run(env: str | None, params: tuple[str, ...], conf_source: str | None, selection: dict[str, Any]) -> None:
    from carpal.project import BUILT_IN_CONF

    # Kedro sets up logging as it is imported.
    os.environ.setdefault("KEDRO_LOGGING_CONFIG", str(BUILT_IN_CONF / "logging.yml"))
    from kedro.framework.project import configure_project

    from carpal.project.config import parse_params
    from carpal.project.session import Session

    configure_project("carpal")
    project = click.get_current_context().obj  # Kedro's description of the clone, under `kedro run`
    folder = project.project_path if project else Path.cwd()
    with Session.create(folder, env=env, runtime_params=parse_params(params), conf_source=conf_source) as session:
        session.run(**selection)
