from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from carpal.augmentation.rows import rows_for, synthetic_rows
from carpal.augmentation.samplers import OVERSAMPLERS
from carpal.validation.splits import SplitSettings, plan_splits, splits_of


@pytest.fixture(scope="module")
def plan(hands):
    return plan_splits(hands, SplitSettings(folds=2, inner_folds=2), 0)


def test_every_split_and_inner_split_is_balanced(hands, plan):
    table = synthetic_rows(hands, plan, "adasyn", 0)
    for split in splits_of(plan, hands):
        for part in (split, *split.inner_splits()):
            real = hands.outcome[part.train]
            assert set(np.bincount(np.r_[real, rows_for(table, part.name)[1]])) == {np.bincount(real).max()}


@pytest.mark.parametrize("sampler", OVERSAMPLERS)
def test_rows_outside_a_training_set_do_not_change_its_synthetic_rows(hands, plan, sampler):
    outer = splits_of(plan, hands)[0]
    before = synthetic_rows(hands, plan, sampler, 0)
    for split in (outer, next(outer.inner_splits())):
        unseen = ~np.isin(np.arange(len(hands)), split.train)
        values = hands.values.assign(CSA=hands.values["CSA"] + 50.5 * unseen)
        changed = replace(hands, values=values, outcome=np.where(unseen, (hands.outcome + 1) % 3, hands.outcome))
        after = synthetic_rows(changed, plan.assign(fingerprint=changed.fingerprint), sampler, 0)
        assert np.array_equal(rows_for(before, split.name)[0], rows_for(after, split.name)[0])
        assert not np.array_equal(rows_for(before, "final")[0], rows_for(after, "final")[0])


def test_no_sampler_gives_no_rows_even_after_storage(hands, plan, tmp_path):
    synthetic_rows(hands, plan, "none", 0).to_parquet(tmp_path / "rows.parquet")
    matrix, labels = rows_for(pd.read_parquet(tmp_path / "rows.parquet"), "final")
    assert (matrix.shape, labels.shape) == ((0, 11), (0,))
