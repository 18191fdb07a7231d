"""What the terminal says at the end of a run."""

from pathlib import Path
from typing import Any

from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.table import Table

from carpal.cohorts.cohort import Cohort
from carpal.project import STUDIES, study_of
from carpal.project.cache import Slot
from carpal.project.datasets import BundleDataset, File, Verdict
from carpal.project.terminal import plain_console
from carpal.reporting.names import readable


def show_summary(folder: Path, slots: dict[str, Slot], kept: list[Path], reused: int, total: int) -> None:
    console = plain_console()
    for study in STUDIES:
        if f"{study}_cohort" not in slots:
            continue
        _show_cohort(console, study, slots[f"{study}_cohort"].read())
        if metrics := slots.get(f"{study}_metrics"):
            console.print(_scores(study, metrics.read()["models"]), soft_wrap=False)
        names = sorted(slots, key=lambda name: not name.endswith("_performance_verdict"))  # the headline leads
        own = [slots[name] for name in names if study_of(name) == study and slots[name].path.exists()]
        for slot in own:
            if isinstance(slot.dataset, Verdict) and (verdict := slot.read()):
                console.print(f"{verdict}\n")
        for slot in own:
            if isinstance(slot.dataset, BundleDataset | File):
                console.print(f"  {slot.dataset.filepath}", style="cyan", soft_wrap=True)
    console.print()
    if kept:
        console.print(f"Kept in {kept[0].parent}: {', '.join(path.name for path in kept)}", soft_wrap=True)
    console.print(f"Tables, figures and models are in {folder} ({reused} of {total} steps reused).", soft_wrap=True)


def _show_cohort(console: Console, study: str, cohort: Cohort) -> None:
    console.print(f"\n{study.capitalize()}: {len(cohort)} rows of {cohort.patients} patients", style="bold")
    if cohort.simulated:
        console.print(f"SIMULATED data, not patients. To use yours, add --params {study}.file=FILE", style="yellow")
        return
    console.print("; ".join(f"{step}: {count}" for step, count in cohort.flow.items()))
    for assumption in cohort.assumptions:
        console.print(f"- {assumption}")


def _scores(study: str, models: dict[str, dict[str, Any]]) -> Table:
    if study == "progression":  # one entry per candidate, measure, visit and basis, of which a few are enough here
        shown = ["mae", "coverage"]
        parts = ((name.split("/"), scores) for name, scores in models.items())
        rows = {
            f"{'/'.join(measure)} at {visit}, from baseline": scores
            for (model, *measure, visit, basis), scores in parts
            if (model, basis) == ("selected", "baseline")
        }
    else:
        shown = ["accuracy", "log_loss", "roc_auc"]
        rows = {readable(model): scores for model, scores in models.items()}
    table = Table("Cross-validated", *map(readable, shown), box=SIMPLE_HEAD, pad_edge=False)
    for name, scores in rows.items():
        table.add_row(name, *(_estimate(scores.get(metric)) for metric in shown))
    return table


def _estimate(score: dict[str, float] | None) -> str:
    if not score or None in score.values():
        return "-"
    return "{value:.3f} ({low:.2f}-{high:.2f})".format(**score)
