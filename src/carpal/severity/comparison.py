"""The tables that compare candidates, each a query on predictions for the same outer folds."""

from collections.abc import Sequence
from itertools import pairwise

import pandas as pd

from carpal.augmentation.samplers import SAMPLERS, TITLES, Sampler
from carpal.severity.rivals import RIVALS
from carpal.severity.settings import BASELINE, PAPER_LEARNERS, STACK
from carpal.severity.variants import ABLATION
from carpal.stats.classifiers import corrected_t_tests
from carpal.validation.metrics import level_scores, once, score
from carpal.validation.performance import columns_of, paired_difference
from carpal.validation.predictions import probabilities_of

RANKED = (STACK, BASELINE, *PAPER_LEARNERS)  # the paper's five, and the baseline
TESTED = ("log_loss", "accuracy")


def fold_scores(predictions: pd.DataFrame) -> pd.DataFrame:
    """Every score by `candidate` and `split`. `top_recall` is that of the highest level."""
    scores = {}
    for key, part in predictions.groupby(["candidate", "split"], sort=False):
        truth, probabilities = part["truth"].to_numpy(), probabilities_of(part)
        recall = level_scores(truth, probabilities, once(truth))["recall"]
        scores[key] = score(truth, probabilities) | {"top_recall": recall[-1, 0]}
    return pd.DataFrame.from_dict(scores, orient="index").rename_axis(["candidate", "split"])


def by_fold(scores: pd.DataFrame, metric: str, candidates: Sequence[str] = RANKED) -> pd.DataFrame:
    """One row per fold and one column per candidate."""
    return scores[metric].unstack("candidate", sort=False)[list(candidates)]


def mean_and_sd(scores: pd.DataFrame, *metrics: str) -> pd.DataFrame:
    """One row per candidate, with each score's mean over the folds and its `_sd`."""
    table = scores[list(metrics)].groupby("candidate", sort=False).agg(["mean", "std"])
    return table.set_axis([name for metric in metrics for name in (metric, f"{metric}_sd")], axis=1).reset_index()


def classifier_table(predictions: pd.DataFrame) -> pd.DataFrame:
    table = mean_and_sd(fold_scores(predictions), "accuracy", "f1_macro", "mcc")
    roles = {STACK: "The model", BASELINE: "Baseline"} | dict.fromkeys(RIVALS, "Rival")
    table.insert(1, "role", [roles.get(name, "Learner") for name in table["candidate"]])
    return table.sort_values("accuracy", ascending=False, kind="stable", ignore_index=True)


def meta_learner_table(predictions: pd.DataFrame, chosen: Sequence[str]) -> pd.DataFrame:
    """`chosen` is the stack's own meta-learner in each fold."""
    table = mean_and_sd(fold_scores(predictions), "accuracy", "f1_macro", "log_loss")
    return table.assign(folds_in_use=[chosen.count(name) for name in table["candidate"]])


def ablation_table(recipes: pd.DataFrame) -> pd.DataFrame:
    scores = fold_scores(recipes).loc[list(ABLATION)]
    table = mean_and_sd(scores, "accuracy", "f1_macro", "mcc", "roc_auc", "log_loss")
    return table.rename(columns={"candidate": "configuration"}).replace({"configuration": ABLATION})


def sampler_table(recipes: pd.DataFrame, in_use: Sampler) -> pd.DataFrame:
    scores = fold_scores(recipes).loc[list(SAMPLERS)]
    table = mean_and_sd(scores, "accuracy", "f1_macro", "top_recall", "mcc", "log_loss")
    titles = {name: f"{title} (in use)" if name == in_use else title for name, title in TITLES.items()}
    return table.rename(columns={"candidate": "sampler"}).replace({"sampler": titles})


def change_table(recipes: pd.DataFrame, resamples: int, seed: int) -> pd.DataFrame:
    """What each sampler, and each later step of the ablation, changes: paired differences with 95% intervals."""
    pairs: dict[str, tuple[str, str]] = {f"{TITLES[name]} against none": (name, "none") for name in SAMPLERS[1:]}
    steps = list(pairwise(ABLATION))[1:]  # the first is ADASYN's, above
    pairs |= {f"{ABLATION[after]}, against {ABLATION[before][:2]}": (after, before) for before, after in steps}
    rows = []
    for change, (after, before) in pairs.items():
        gaps = paired_difference(recipes, after, [before], resamples, seed).set_index("metric")
        rows.append(
            {"change": change}
            | columns_of("accuracy", gaps.loc["accuracy"])
            | columns_of("log_loss", gaps.loc["log_loss"])
        )
    return pd.DataFrame(rows)


def gap_table(trained: pd.DataFrame, tested: pd.DataFrame) -> pd.DataFrame:
    """Accuracy on a fold's real training rows against that on its test rows."""
    train, test = (fold_scores(part)["accuracy"] for part in (trained, tested))
    scores = pd.DataFrame({"training_accuracy": train, "test_accuracy": test, "gap": train - test})
    return mean_and_sd(scores, *scores.columns)


def fold_table(scores: pd.DataFrame) -> pd.DataFrame:
    """Accuracy in each fold, then its mean and SD."""
    table = by_fold(scores, "accuracy")
    table.index = ["Repeat {1}, fold {2}".format(*name.split("_")) for name in table.index]
    summary = table.agg(["mean", "std"]).set_axis(["Mean", "SD"])
    return pd.concat([table, summary]).rename_axis(index="fold", columns=None).reset_index()


def stack_tests(predictions: pd.DataFrame, folds: int, resamples: int, seed: int) -> pd.DataFrame:
    """The stack minus each other candidate, by two tests that do not take the folds to be independent."""
    scores = fold_scores(predictions)
    gaps = paired_difference(predictions, STACK, RANKED[1:], resamples, seed).set_index(["metric", "against"])
    rows = []
    for metric in TESTED:
        for test in corrected_t_tests(by_fold(scores, metric), STACK, folds).itertuples():
            gap = gaps.loc[metric, test.candidate]
            row = {"metric": metric, "against": test.candidate, **columns_of("difference", gap)}
            rows.append(row | {"bootstrap_p": gap["p"], "corrected_t": test.t, "t_p": test.p, "holm_p": test.p_holm})
    return pd.DataFrame(rows)
