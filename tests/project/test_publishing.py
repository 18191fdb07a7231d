"""A folder never mixes cohorts or settings, and never loses what a run cannot make again."""

import errno
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from kedro.io import DatasetError

from carpal.errors import UserError

BUNDLE, TOTAL, RANK = "07_deliverables/severity.carpal", "05_tables/severity/total.csv", "05_tables/severity/rank.csv"


def kept(toy):
    return sorted(content for name, content in toy.published().items() if name.startswith("replaced/") and "_" in name)


def test_a_failed_run_replaces_nothing(toy):
    toy.run()
    before = toy.published()
    toy.faults["compare"] = RuntimeError("a bug")
    with pytest.raises(RuntimeError):
        toy.run(seed=1)
    assert toy.published() == before


def test_a_disk_that_fills_while_publishing_replaces_nothing(toy, monkeypatch):
    toy.run()
    before, copy, copies = toy.published(), shutil.copyfile, []

    def two_copies_fit(source, target):
        if len(copies) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")
        copies.append(copy(source, target))

    monkeypatch.setattr(shutil, "copyfile", two_copies_fit)
    with pytest.raises(OSError, match="No space"):
        toy.run(seed=1)
    assert toy.published() == before


@pytest.mark.parametrize("renames", range(1, 7))
def test_a_rerun_completes_publishing_that_was_cut_short(toy, monkeypatch, renames):
    toy.run("severity_stacking")
    rename, done = Path.replace, []

    def cut_short(source, target):
        if "cache" not in target.parts and len(done) == renames:
            raise KeyboardInterrupt
        done.extend([target] * ("cache" not in target.parts))
        return rename(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", cut_short)
        toy.run(seed=1)
    toy.run("severity_stacking", seed=2)
    assert toy.published()[BUNDLE] == b"13.0"
    assert RANK not in toy.published()
    assert b"11.0" in kept(toy)


def test_outputs_of_other_settings_are_withdrawn_and_valid_ones_stay(toy):
    toy.run()
    toy.run("severity_stacking")
    assert RANK in toy.published()
    toy.run("severity_stacking", seed=1)
    assert RANK not in toy.published()
    assert "01_cohorts/diagnosis_cohort.zip" in toy.published()


def test_a_replaced_or_withdrawn_bundle_is_kept(toy):
    toy.run()
    toy.run(seed=1)
    toy.run("stats_comparison", seed=2)
    assert kept(toy) == [b"11.0", b"12.0"]
    assert not list(toy.out.rglob("severity.carpal"))


def test_a_real_studys_withdrawn_metrics_are_kept(toy):
    toy.run(severity=toy.file())
    metrics = toy.published()["05_tables/severity_metrics.json"]
    toy.run("stats_comparison", severity=toy.file("4 5"))
    assert kept(toy) == [b"6.0", metrics]


def test_the_users_own_files_and_edits_survive(toy):
    toy.run()
    (toy.out / "05_tables/notes.csv").write_text("mine")
    (toy.out / RANK).write_text("edited")
    toy.run("severity_stacking", seed=1)
    assert toy.published()["05_tables/notes.csv"] == b"mine"
    assert b"edited" in kept(toy)


def test_a_forgotten_file_never_replaces_a_real_study(toy):
    toy.run("severity_stacking", severity=toy.file())
    shutil.rmtree(toy.out / "cache")
    before = toy.published()
    with pytest.raises(UserError, match=r"real cohort.*--params severity\.file="):
        toy.run()
    assert not toy.calls
    assert toy.published() == before
    assert toy.run("diagnosis_dnn") == {"read"}


def test_a_second_run_into_the_folder_is_refused(toy):
    toy.run()
    with FileLock(toy.out / "cache/run.lock"), pytest.raises(UserError, match="Another run"):
        toy.run(seed=1)


def test_simulated_results_say_so_and_real_ones_do_not(toy, capsys):
    toy.run("severity_stacking")
    assert toy.published()[TOTAL] == b"total,data\n11.0,simulated\n"
    assert toy.published()["05_tables/severity/total_verdict.txt"].startswith(b"Simulated")
    assert "SIMULATED" in capsys.readouterr().out
    toy.run("severity_stacking", severity=toy.file())
    assert toy.published()[TOTAL] == b"total\n6.0\n"
    shown = capsys.readouterr().out
    assert "SIMULATED" not in shown
    assert "The total is 6.0." in shown
    assert str(toy.out / BUNDLE) in shown


def test_the_catalog_gives_what_was_published_and_takes_nothing_else(toy):
    toy.run(output_dir="my résults", severity=toy.file())
    catalog = toy.session(output_dir="my résults").load_context().catalog
    assert catalog.load("severity_total_table")["total"].tolist() == [6]
    assert catalog.load("severity_cohort").values["x"].tolist() == [1, 2, 3]
    with pytest.raises(DatasetError, match="kedro run"):
        catalog.save("severity_total_verdict", "Another total.")
