"""`carpal serve`."""

from pathlib import Path

import click

from carpal.cli.model_options import dictionary_option, model_option


@click.command("serve")
@model_option
@dictionary_option
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0 takes a free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--allow-host", multiple=True, metavar="NAME", help="Another name under which users reach the page.")
def command(model: Path, dictionary: Path | None, port: int, host: str, allow_host: tuple[str, ...]) -> None:
    """Serve a page for predicting one patient or a spreadsheet, and its JSON API."""
    from carpal.app.server import serve
    from carpal.bundle import load_model

    serve(load_model(model, dictionary), host, port, allow_host, click.echo)
