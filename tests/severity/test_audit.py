from dataclasses import replace

import numpy as np
import pytest

from carpal.cohorts.reading import cohort_from_frame, read_cohort
from carpal.cohorts.simulated.severity import simulate
from carpal.severity.audit import PROTOCOLS, AuditSettings, arrange, leakage_audit


@pytest.fixture(scope="module")
def like_the_papers():
    return cohort_from_frame(simulate(0), "severity")


def test_splitting_first_tests_the_papers_305_real_hands(like_the_papers):
    _, labels, synthetic, test = arrange(like_the_papers, "split_first", 0)
    assert np.bincount(labels[~test & ~synthetic]).tolist() == [358, 195, 179]
    assert test.sum() == 305 and not (test & synthetic).any()


def test_the_reconstruction_gives_the_papers_counts_and_floors_its_flags(like_the_papers):
    matrix, labels, synthetic, test = arrange(like_the_papers, "paper_reconstruction", 0)
    assert np.bincount(labels[~test]) == pytest.approx([406, 405, 405], rel=0.1)  # the library rounds row by row
    assert np.bincount(labels[test]) == pytest.approx([101, 102, 102], rel=0.1)
    side = matrix[:, 7]
    assert set(side) == {0, 1} and side[synthetic].mean() < side[~synthetic].mean() - 0.15


def test_oversampling_first_finds_signal_in_shuffled_labels(hands):
    shuffled = replace(hands, outcome=np.random.default_rng(0).permutation(hands.outcome))
    table = leakage_audit(shuffled, AuditSettings(repeats=1), 0).set_index("protocol")
    assert table.loc["split_first", "accuracy"] < 0.5 < table.loc["paper_reconstruction", "accuracy"]
    assert np.isnan(table.loc["split_first", "accuracy_synthetic"])
    leaky = table.loc["oversample_first"]
    share = leaky["synthetic_test_rows"] / leaky["test_rows"]
    assert leaky["accuracy"] == pytest.approx(
        share * leaky["accuracy_synthetic"] + (1 - share) * leaky["accuracy_real"]
    )


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("counts", [(135, 133), (250, 11, 7), (262, 3, 3)])
def test_tiny_nearly_equal_and_separated_classes_with_gaps_are_arranged(hands, protocol, counts):
    outcome = np.resize(np.repeat(range(len(counts)), counts), len(hands))
    values = hands.values.assign(CSA=1000.0 * (outcome == 2), PB=hands.values["PB"].mask(hands.patient % 3 == 0))
    matrix, labels, _, test = arrange(replace(hands, outcome=outcome, values=values), protocol, 0)
    assert not np.isnan(matrix).any()
    assert np.bincount(labels[~test]).min() > 0.8 * np.bincount(labels[~test]).max()


@pytest.mark.slow
def test_the_real_cohort_shows_the_leak(real_data):
    table = leakage_audit(read_cohort(real_data / "cts/park2021_as_found.csv", "severity"), AuditSettings(), 0)
    assert table["accuracy"].tolist() == pytest.approx([0.72, 0.80, 0.85], abs=0.025)
