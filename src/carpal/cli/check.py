"""`carpal check`."""

from pathlib import Path

import click

from carpal.errors import UserError


@click.command("check")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--dictionary", "-d", type=click.Path(path_type=Path), help="A YAML file that says what the columns mean."
)
@click.option(
    "--study", type=click.Choice(["severity", "diagnosis", "progression"]), help="By default, the one that fits."
)
@click.option("--sheet", help="Of a workbook with several.")
@click.option("--queries", type=click.Path(dir_okay=False, path_type=Path), help="Save every query, as .xlsx or .csv.")
def command(file: Path, dictionary: Path | None, study: str | None, sheet: str | None, queries: Path | None) -> None:
    """Show how FILE is understood, its data queries, and whether it is large enough. Nothing is fitted or saved."""
    from carpal.cohorts import checking
    from carpal.cohorts.sheets import write_table
    from carpal.validation.sample_size import sample_size

    if queries and queries.resolve() == file.resolve():
        raise UserError("--queries would overwrite the table itself. Give it another name.")
    reading = checking.read_or_draft(file, study, dictionary, sheet)
    if isinstance(reading, str):
        click.echo("No built-in dictionary fits this table, so it needs one of its own.", err=True)
        click.echo(reading)
        return
    click.echo("\n".join(checking.account_of(reading)))
    if queries:
        write_table(reading.queries, queries, "Queries")
        click.echo(f"Wrote {queries}. It holds patients' values.")
    if refusal := checking.refusal_of(reading):
        raise UserError(f"{file.name}: {refusal}")
    table, verdict = sample_size(reading.cohort)
    rows = [(criterion, f"{own:,}", f"{cautious:,}") for criterion, own, cautious in table.to_numpy()]
    heading = ("Rows needed", "At its own R²", "At a cautious R²")
    click.echo("\n".join(["", *checking.aligned([heading, *rows]), "", click.wrap_text(verdict, width=110)]))
