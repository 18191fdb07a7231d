import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from carpal.augmentation.samplers import OVERSAMPLERS, coordinates, sample_weights, synthesise
from carpal.cohorts.inputs import Input

INPUTS = (
    Input(name="size"),
    Input(name="count", kind="integer"),
    Input(name="flag", kind="category", levels=("no", "yes")),
    Input(name="site", kind="category", levels=("a", "b", "c", "d")),
)
PLANE = (Input(name="x"), Input(name="y"))


def table(counts, seed=0, missing=0.0, apart=1.0):
    rng = np.random.default_rng(seed)
    labels = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    rows = len(labels)
    columns = [rng.normal(apart * labels), rng.poisson(4, rows), rng.random(rows) < 0.52, rng.choice([0, 3], rows)]
    matrix = np.column_stack(columns).astype(float)
    matrix[rng.random(matrix.shape) < missing] = np.nan
    return matrix, labels


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    sampler=st.sampled_from(OVERSAMPLERS),
    counts=st.lists(st.integers(1, 41), min_size=2, max_size=7),
    missing=st.sampled_from([0, 0.3, 1]),
    apart=st.sampled_from([0, 1, 1000]),
)
def test_any_table_is_balanced_exactly_with_values_that_real_rows_hold(sampler, counts, missing, apart):
    matrix, labels = table(counts, missing=missing, apart=apart)
    made, made_labels = synthesise(sampler, matrix, labels, INPUTS, seed=1)

    assert (np.bincount(np.r_[labels, made_labels]) == max(counts)).all()
    for level in np.unique(made_labels):
        own, others = (
            np.nan_to_num(matrix[labels == level], nan=-99),
            np.nan_to_num(made[made_labels == level], nan=-99),
        )
        assert (others >= own.min(axis=0)).all() and (others <= own.max(axis=0)).all()
    for real, synthetic in zip(np.nan_to_num(matrix, nan=-99).T, np.nan_to_num(made, nan=-99).T, strict=True):
        assert np.isin(synthetic, real).all()


@pytest.mark.parametrize("sampler", OVERSAMPLERS)
def test_integers_and_flags_are_not_floored(sampler):
    matrix, labels = table([2500, 500])
    made, _ = synthesise(sampler, matrix, labels, INPUTS, seed=0)
    real = matrix[labels == 1].mean(axis=0)
    assert made[:, 1].mean() == pytest.approx(real[1], abs=0.2)
    assert made[:, 2].mean() == pytest.approx(real[2], abs=0.05)


@pytest.mark.parametrize("sampler", OVERSAMPLERS)
def test_units_change_nothing(sampler):
    matrix, labels = table([60, 25])
    units = np.array([1024, 1, 1, 1])
    assert np.array_equal(
        synthesise(sampler, matrix * units, labels, INPUTS, 3)[0],
        synthesise(sampler, matrix, labels, INPUTS, 3)[0] * units,
    )


@pytest.mark.parametrize("sampler", ["smote", "adasyn"])
def test_rows_fall_where_imbalanced_learn_puts_them(sampler):
    from imblearn.over_sampling import ADASYN, SMOTE

    rng = np.random.default_rng(0)
    labels = np.repeat([0, 1], [3000, 400])
    matrix = coordinates(rng.normal(size=(3400, 2)) + np.outer(labels, [2.5, 0]), PLANE)
    theirs = {"smote": SMOTE, "adasyn": ADASYN}[sampler](random_state=0).fit_resample(matrix, labels)[0][3400:]
    ours, _ = synthesise(sampler, matrix, labels, PLANE, seed=0)

    centiles = [10, 30, 50, 70, 90]
    assert np.percentile(ours, centiles, axis=0) == pytest.approx(np.percentile(theirs, centiles, axis=0), abs=0.08)
    towards_the_border = matrix[labels == 1, 0].mean() - ours[:, 0].mean()
    assert (towards_the_border > 0.3) == (sampler == "adasyn")


def test_class_weights_match_scikit_learn_and_make_no_rows():
    from sklearn.utils.class_weight import compute_sample_weight

    matrix, labels = table([30, 7, 12])
    assert sample_weights("class_weights", labels) == pytest.approx(compute_sample_weight("balanced", labels))
    assert sample_weights("adasyn", labels) is None
    for sampler in ("none", "class_weights"):
        assert synthesise(sampler, matrix, labels, INPUTS, 0)[0].shape == (0, 4)
