"""Layers of parameters, and mistakes in them."""

import pytest

from carpal.errors import UserError
from carpal.project import config
from carpal.project.config import parse_params


def write(toy, name, text):
    path = toy.home / "conf" / name / "parameters.yml"
    path.parent.mkdir(parents=True)
    path.write_text(text)


def test_each_layer_overrides_single_keys_of_the_one_below(toy):
    write(toy, "base", "seed: 1\nseverity: {splits: {folds: 9, holdout: 0.1}}")
    write(toy, "local", "seed: 2\nseverity: {file: mine.csv, splits: {folds: 8}}\ndiagnosis:")
    params = toy.session("quick", severity={"splits": {"holdout": 0.2}}).load_context().params
    assert (params["seed"], params["severity"]["file"], params["diagnosis"]["file"]) == (2, "mine.csv", None)
    assert dict(params["severity"]["splits"]) == {"folds": 3, "inner_folds": 3, "repeats": 1, "holdout": 0.2}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("sead=1", "Did you mean 'seed'"),
        ("severty.file=a.csv", "Did you mean 'severity'"),
        ("severity.flie=a.csv", "'severity.flie' is not a setting. Did you mean 'file'"),
        ("severity.splits.fold=3", "severity.splits: 'fold' is not a setting. Did you mean 'folds'"),
        ("file=a.csv", "Did you mean 'severity.file' or"),
        ("severity=a.csv", "'severity' is a section"),
        ("severity.splits.folds=1", "severity.splits.folds: Input should be greater than or equal to 2"),
        ("seed=abc", "seed: Input should be a valid integer"),
        ("seed.x=1", "seed: Input should be a valid integer"),
        ("jobs=0", "jobs: Input should be greater"),
        ("output_dir=", "output_dir: Input should be a valid string"),
        ("output_dir=a{b}", "braces"),
        ("severity.file=[a,b]", "severity.file: Input should be a valid string"),
        ("severity.file=${nothing}", "cannot be read"),
        ("severity.file=[", "cannot be read"),
        ("hands.csv", "not KEY=VALUE"),
    ],
)
def test_a_mistake_is_named_before_any_work(toy, given, message):
    with pytest.raises(UserError) as raised:
        toy.run(**parse_params([given]))
    assert message in str(raised.value)
    assert not toy.calls
    assert not toy.out.exists()


@pytest.mark.parametrize("text", ["seed: [", "- a list", "seed: 1\nseed: 2", "just words"])
def test_unreadable_yaml_names_its_folder(toy, text):
    write(toy, "local", text)
    with pytest.raises(UserError, match=r"local|not a setting"):
        toy.run()


def test_a_mistake_in_a_clones_own_base_is_caught_too(toy):
    path = config.BUILT_IN_CONF / "base/parameters.yml"
    path.write_text(path.read_text().replace("seed:", "sead:"))
    with pytest.raises(UserError, match=r"'seed' is missing(?s:.*)Did you mean 'seed'"):
        toy.run()


def test_mistyped_environments_pipelines_and_nodes(toy):
    with pytest.raises(UserError, match="Did you mean 'quick'"):
        toy.run(env="quik")
    with pytest.raises(UserError, match="Did you mean 'severity_stacking'"):
        toy.run("severity_stack")
    with pytest.raises(UserError, match="fitt"):
        toy.session().run(node_names=["fitt"])


def test_values_may_hold_commas():
    parsed = parse_params(["a.file=hands, 2024.xlsx,a.by=[Sex,Age]", "seed=3"])
    assert parsed == {"a": {"file": "hands, 2024.xlsx", "by": ["Sex", "Age"]}, "seed": 3}
