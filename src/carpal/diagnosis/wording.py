"""The diagnosis study in sentences: what ran, and what the comparisons show."""

from typing import Any

import pandas as pd

from carpal.cohorts.cohort import Cohort
from carpal.cohorts.dictionary import Dictionary
from carpal.diagnosis.settings import OPTIMISER_TITLES, ComparisonSettings, NetworkSettings, PreparationSettings
from carpal.diagnosis.variants import MODEL, WITHOUT_HISTORY, WITHOUT_TESTS, variants
from carpal.runtime.words import listed
from carpal.validation.splits import SplitSettings


def inputs_verdict(metrics: dict[str, Any], gains: pd.DataFrame) -> str:
    auc = {name: scores["roc_auc"]["value"] for name, scores in metrics["models"].items()}
    gap = gains.set_index("candidate")

    def beside(name: str) -> str:
        low, high = gap.loc[name, ["roc_auc_low", "roc_auc_high"]]
        return (
            f"{auc[name]:.3f} ({'clearly lower' if low > 0 else 'clearly higher' if high < 0 else 'no clear change'})"
        )

    sentences = []
    if (name := f"{MODEL}_{WITHOUT_TESTS}") in auc:
        sentences.append(
            "Tests that define the diagnosis are among the inputs, which can flatter every score: "
            f"without them the network's ROC AUC is {beside(name)}."
        )
    if (name := f"{MODEL}_{WITHOUT_HISTORY}") in auc:
        sentences.append(f"Without the history, the network's ROC AUC is {beside(name)}.")
    if "cts6" in auc:
        sentences.append(f"CTS-6, from six bedside findings, has a ROC AUC of {auc['cts6']:.3f}.")
    return " ".join(sentences) or (
        "No input belongs to a history or test group, so every network used them all. "
        "If a test that defines the diagnosis is among them, it flatters every score."
    )


def methods(
    cohort: Cohort,
    performance: pd.DataFrame,
    splits: SplitSettings,
    preparation: PreparationSettings,
    network: NetworkSettings,
    comparison: ComparisonSettings,
) -> str:
    """A methods section from the settings that ran, one paragraph a topic."""
    dictionary, network = cohort.dictionary, network.for_cohort(len(cohort))
    return "\n\n".join(
        [
            _preparation(dictionary, preparation),
            _network(network),
            _comparison(dictionary, list(performance["candidate"]), splits, network, comparison),
        ]
    )


def _preparation(dictionary: Dictionary, settings: PreparationSettings) -> str:
    scaling = "converted to z-scores" if settings.scaling == "z_score" else "scaled to the range 0 to 1"
    filling = (
        f"imputed once by chained ridge equations (MICE; {settings.mice_rounds} rounds, each column on its "
        f"{settings.mice_predictors} most correlated others at most, without the outcome)"
        if settings.mice_rounds
        else "replaced by the mean"
    )
    text = (
        f"The models took {len(dictionary.inputs)} inputs. Numbers were {scaling} and categories were coded as "
        f"indicators. Missing values were {filling}, and each input with gaps gained an indicator of them. "
    )
    if any(item.derive == "absent" for item in dictionary.inputs):
        text += "An absent nerve response was a finding with its own input, and was not imputed. "
    return text + "All of this was fitted on each split's training rows alone."


def _network(settings: NetworkSettings) -> str:
    text = (
        f"The network (Keras on TensorFlow) had hidden ReLU layers of {listed(settings.widths)} "
        f"units, with an L2 penalty of {settings.l2:g} and dropout of {settings.dropout:g}, and a sigmoid output. "
        f"It minimised cross-entropy with {OPTIMISER_TITLES[settings.optimiser]} at a learning rate of "
        f"{settings.learning_rate:g}, in batches of {settings.batch_size}"
    )
    stopping = settings.bags and settings.patience
    text += f", for {'at most ' if stopping else ''}{settings.epochs} epochs."
    if settings.bags:
        text += (
            f" The model was the mean probability of {settings.bags} such networks, each trained on a bootstrap "
            "sample of the training patients."
        )
    if stopping:
        text += (
            f" Each stopped after {settings.patience} epochs with no lower log loss on the training patients left out "
            "of its sample, and returned to its best epoch."
        )
    return text + " A probability above one half was called a case. The saved model was fitted on all rows."


def _comparison(
    dictionary: Dictionary,
    ran: list[str],
    splits: SplitSettings,
    network: NetworkSettings,
    settings: ComparisonSettings,
) -> str:
    tried = variants(dictionary.inputs, network.optimiser, settings)
    others = [f"ridge logistic regression, with its penalty chosen by log loss on {splits.inner_folds} inner folds"]
    for optimiser in dict.fromkeys(one.optimiser for one in tried if one.optimiser != network.optimiser):
        rate = getattr(network.learning_rates, optimiser)
        others.append(f"the network under {OPTIMISER_TITLES[optimiser]} (learning rate {rate:g})")
    for subset, groups in ((WITHOUT_HISTORY, settings.history_groups), (WITHOUT_TESTS, settings.test_groups)):
        if used := next((one.used for one in tried if one.inputs == subset), ()):
            others.append(f"the network without {listed(groups)} ({len(used)} inputs)")
    if "cts6" in ran:
        others.append(f"CTS-6, as its probability and as {settings.cts6_cut_off:g} points or more")
    if any(name.startswith("csa_over") for name in ran):
        others.append(f"CSA above {listed([f'{cut_off:g}' for cut_off in settings.csa_cut_offs])} mm²")
    text = f"Compared on the same folds were: {'; '.join(others)}."
    if any(name.startswith(("csa_over", "cts6_from")) for name in ran):
        text += (
            " Each cut-off became a probability through a logistic curve that passes one half at the cut-off, "
            "with its slope fitted on the training rows."
        )
    return text
