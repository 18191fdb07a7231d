"""`carpal validate`."""

from pathlib import Path

import click


@click.command("validate")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--model", "-m", required=True, type=click.Path(path_type=Path), help="A .carpal file.")
@click.option("--out", "-o", required=True, type=click.Path(file_okay=False, path_type=Path), help="For the report.")
@click.option("--recalibrate", is_flag=True, help="Also write a model adjusted to this site, beside the old one.")
@click.option("--sheet", help="Of a workbook with several.")
@click.option("--resamples", default=1000, show_default=True, type=click.IntRange(50, 100_000), help="For intervals.")
@click.option("--seed", default=0, show_default=True, help="For the resamples and the folds.")
def command(
    file: Path, model: Path, out: Path, recalibrate: bool, sheet: str | None, resamples: int, seed: int
) -> None:
    """Test a frozen model on FILE, which has other patients and their outcomes."""
    from carpal.bundle import load_model
    from carpal.bundle.external import validate
    from carpal.bundle.updating import save_beside
    from carpal.cohorts.reading import read_cohort
    from carpal.reporting.external import summary, write_validation

    bundle = load_model(model)
    cohort = read_cohort(file, bundle.dictionary.study, bundle.dictionary, sheet)
    validation = validate(bundle, cohort, recalibrate, resamples, seed)
    written = write_validation(validation, out)
    if validation.update:
        written.append(save_beside(validation.update.bundle, model))
    for lead, text in summary(validation):
        click.echo(click.wrap_text(f"{lead}: {text}", width=110, subsequent_indent="  "))
    click.echo("\n".join(["", "Wrote:", *(f"  {path}" for path in written)]))
