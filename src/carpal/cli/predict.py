"""`carpal predict`."""

from pathlib import Path

import click

from carpal.cli.model_options import dictionary_option, model_option, sheet_option
from carpal.errors import UserError

SOME_ROWS_REFUSED = 3  # click has 1 for an error and 2 for a wrong usage


@click.command("predict")
@click.argument("file", type=click.Path(path_type=Path))
@model_option
@dictionary_option
@click.option("--explain", is_flag=True, help="Add each input's SHAP value.")
@click.option("--out", "-o", type=click.Path(dir_okay=False, path_type=Path), help="A .csv or .xlsx file to write.")
@click.option("--confidence", default=90, show_default=True, help="Of the plausible grades: 80, 85, 90, 95 or 99.")
@sheet_option
def command(
    file: Path,
    model: Path,
    dictionary: Path | None,
    explain: bool,
    out: Path | None,
    confidence: int,
    sheet: str | None,
) -> None:
    """Predict for each row of FILE, and print CSV. The exit status is 3 if a row could not be predicted."""
    from carpal.bundle import load_model
    from carpal.bundle.prediction import DECIMALS, predict
    from carpal.bundle.remarks import SIMULATED
    from carpal.cohorts.cases import read_cases
    from carpal.cohorts.sheets import csv_text, write_table

    if out and out.suffix.lower() not in (".csv", ".xlsx"):
        raise UserError(f"--out must end in .csv or .xlsx, and '{out.name}' does not.")
    if out and out.exists() and file.exists() and out.samefile(file):
        raise UserError("--out would replace the file that is being read. Choose another name.")
    bundle = load_model(model, dictionary)
    cases = read_cases(file, bundle.dictionary, sheet)
    for note in [*cases.assumptions, *[f"{SIMULATED}."] * bundle.simulated]:
        click.echo(note, err=True)
    found = predict(bundle, cases, explain, confidence)
    table = found.table().round(DECIMALS)
    if out:
        write_table(table, out, "Predictions")
        click.echo(f"Wrote {len(table):,} rows to {out}.", err=True)
    else:
        click.echo(csv_text(table).encode(), nl=False)  # as bytes, so that it is UTF-8 in any locale
    if found.refused.any():
        click.echo(found.describe_refusals(), err=True)
        raise SystemExit(SOME_ROWS_REFUSED)
