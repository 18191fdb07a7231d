"""`carpal fetch`."""

from pathlib import Path

import click


@click.command("fetch")
@click.argument("name", type=click.Choice(["park2021"]))
@click.option("--out", "-o", type=click.Path(path_type=Path), help="A file or a folder.  [default: data/NAME.csv]")
@click.option("--url", help="A mirror. Its copy must have the same SHA-256.")
def command(name: str, out: Path | None, url: str | None) -> None:
    """Download a public cohort, checked by its SHA-256."""
    from carpal.cohorts.public import COHORTS, fetch

    cohort, out = COHORTS[name], out or Path("data")
    path = out / f"{name}.csv" if out.is_dir() or not out.suffix else out
    done = "Saved" if fetch(cohort, path, url) else "Already there:"
    click.echo(f"{done} {path} (SHA-256 checked)\nCite: {cohort.citation}\n{cohort.origin}")
    click.echo(f"Next: carpal run --pipeline severity_stacking --params severity.file={path}")
