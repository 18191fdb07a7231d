"""`carpal init`."""

from pathlib import Path

import click

IGNORED = b"# These hold patients' rows.\ndata/\nconf/local/\n*.xlsx\n*.xls\n*.csv\n*.tsv\n*.sav\n*.parquet\n"


@click.command("init")
@click.argument("folder", default=".", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Write editable settings, blank spreadsheets and an example dictionary into FOLDER. No file is replaced."""
    from carpal.cohorts.declaration import BUILT_IN, STUDIES
    from carpal.cohorts.templates import blank_workbook
    from carpal.project import BUILT_IN_CONF
    from carpal.runtime.files import replacing

    files = {f"conf/base/{path.name}": path.read_bytes() for path in sorted(BUILT_IN_CONF.glob("base/parameters*.yml"))}
    files |= {f"{study}.xlsx": blank_workbook(study) for study in STUDIES}
    files |= {"dictionary.yml": (BUILT_IN / "example.yml").read_bytes(), ".gitignore": IGNORED}
    (folder / "conf" / "local").mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        if (folder / name).exists():
            click.echo(f"Kept  {folder / name}")
            continue
        with replacing(folder / name) as scratch:
            scratch.write_bytes(content)
        click.echo(f"Wrote {folder / name}")
    click.echo(f"\nNext, in {folder.resolve().name}: fill in severity.xlsx, or bring your own table. Then")
    click.echo("  carpal check severity.xlsx")
    click.echo("  carpal run --pipeline severity_stacking --params severity.file=severity.xlsx")
