"""The options of every command that uses a bundle."""

from pathlib import Path

import click

model_option = click.option("--model", "-m", required=True, type=click.Path(path_type=Path), help="A .carpal file.")
dictionary_option = click.option(
    "--dictionary", type=click.Path(path_type=Path), help="Your headers, codes and units, if they are not the model's."
)
sheet_option = click.option("--sheet", help="Of a workbook with several.")
