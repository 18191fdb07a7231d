"""Work is reused exactly when its data, settings and code are the same."""

import pytest

from carpal.errors import UserError
from carpal.project import keys

EVERYTHING = {"read", "fit", "package", "compare"}


def test_a_rerun_does_nothing_whatever_the_number_of_jobs(toy):
    assert toy.run() == EVERYTHING
    before = toy.published()
    assert toy.run(jobs=2) == set()
    assert toy.published() == before


def test_a_parameter_reruns_only_what_follows_from_it(toy):
    toy.run()
    assert toy.run(severity={"splits": {"folds": 4}}) == {"compare"}
    assert toy.run(seed=1) == {"fit", "package", "compare"}
    assert toy.run() == set()


def test_new_bytes_under_the_same_file_name_are_read(toy):
    toy.run("severity_stacking", severity=toy.file("1 2 3"))
    toy.run("severity_stacking", severity=toy.file("1 2 4"))
    assert toy.published()["07_deliverables/severity.carpal"] == b"7.0"


def test_a_new_version_reuses_nothing_and_clears_the_old_cache(toy, monkeypatch):
    toy.run()
    old = toy.out / "cache" / keys.code_key()
    monkeypatch.setattr(keys, "installed_versions", lambda: {"carpal": "99"})
    keys.code_key.cache_clear()
    try:
        assert toy.run() == EVERYTHING
    finally:
        keys.code_key.cache_clear()
    assert not old.exists()


def test_a_pipeline_adds_its_upstream_work_and_no_other(toy):
    assert toy.run("stats_comparison") == {"read", "fit", "compare"}
    assert toy.run("severity_stacking") == {"package"}


def test_pipelines_that_share_nodes_run_them_once(toy):
    toy.session().run(["severity_stacking", "__default__"])
    assert toy.calls["fit"] == 1


def test_a_failed_run_resumes_in_the_same_scratch_folder(toy):
    toy.faults["fit"] = KeyboardInterrupt()
    with pytest.raises(KeyboardInterrupt):
        toy.run()
    toy.faults.clear()
    assert toy.run() == EVERYTHING - {"read"}
    toy.run(seed=1)
    first, resumed, other = toy.scratches
    assert first == resumed != other
    assert first.is_relative_to(toy.out / "cache")


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_text("")])
def test_a_damaged_cache_is_made_again(toy, damage):
    toy.run()
    before = toy.published()
    for path in (toy.out / "cache").rglob("*.csv"):
        damage(path)
    assert toy.run() == {"fit", "compare"}
    assert toy.published() == before


def test_bad_input_in_any_study_stops_before_any_fitting(toy):
    with pytest.raises(UserError, match="Not a number"):
        toy.run(diagnosis=toy.file("one"))
    assert set(toy.calls) == {"read"}


def test_a_file_that_changes_as_it_is_read_is_not_cached_under_its_old_key(toy, monkeypatch):
    severity = toy.file("1 2 3")
    with monkeypatch.context() as patch:
        patch.setattr(toy, "enter", lambda name: toy.file("9"))
        with pytest.raises(UserError, match="changed while"):
            toy.run("severity_stacking", severity=severity)
    toy.run("severity_stacking", severity=toy.file("1 2 3"))
    assert toy.published()["07_deliverables/severity.carpal"] == b"6.0"
