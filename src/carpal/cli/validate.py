"""`carpal validate`."""

from pathlib import Path

import click

from carpal.cli.model_options import dictionary_option, model_option, sheet_option


@click.command("validate")
@click.argument("file", type=click.Path(path_type=Path))
@model_option
@dictionary_option
@click.option("--out", "-o", required=True, type=click.Path(file_okay=False, path_type=Path), help="For the report.")
@click.option("--recalibrate", is_flag=True, help="Also write a model adjusted to this site, beside the old one.")
@sheet_option
@click.option("--resamples", default=1000, show_default=True, type=click.IntRange(50, 100_000), help="For intervals.")
@click.option("--seed", default=0, show_default=True, help="For the resamples and the folds.")
def command(
    file: Path,
    model: Path,
    dictionary: Path | None,
    out: Path,
    recalibrate: bool,
    sheet: str | None,
    resamples: int,
    seed: int,
) -> None:
    """Test a frozen model on FILE, which has other patients and their outcomes."""
    from carpal.bundle import load_model
    from carpal.bundle.external import validate
    from carpal.bundle.updating import save_beside
    from carpal.cohorts.reading import read_cohort
    from carpal.reporting.external import summary, write_validation

    bundle = load_model(model, dictionary)
    cohort = read_cohort(file, bundle.dictionary.study, bundle.dictionary, sheet)
    for note in cohort.assumptions:
        click.echo(note, err=True)
    validation = validate(bundle, cohort, recalibrate, resamples, seed)
    written = write_validation(validation, out)
    if validation.update:
        written.append(save_beside(validation.update.bundle, model))
    for lead, text in summary(validation):
        click.echo(click.wrap_text(f"{lead}: {text}", width=110, subsequent_indent="  "))
    click.echo("\n".join(["", "Wrote:", *(f"  {path}" for path in written)]))
