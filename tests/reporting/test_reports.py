import json
import re
from collections import Counter

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from lxml import html

from carpal.cohorts.reading import read_cohort
from carpal.cohorts.simulated.severity import simulate
from carpal.errors import UserError
from carpal.pipeline_registry import register_pipelines
from carpal.pipelines import evaluation
from carpal.pipelines.reporting import nodes
from carpal.project import STUDIES
from carpal.reporting import style
from carpal.reporting.document import SIMULATED
from carpal.reporting.outline import items_of
from carpal.reporting.settings import ComparatorSettings, SubgroupSettings
from carpal.reporting.study import results_needed
from carpal.validation.bootstrap import IntervalSettings
from carpal.validation.net_benefit import single_input_predictions
from carpal.validation.splits import SplitSettings, plan_splits, splits_of

FEW = IntervalSettings(resamples=50)
each_study = pytest.mark.parametrize("study", STUDIES)


@pytest.fixture(scope="module")
def graph():
    return register_pipelines()["__default__"]


def predictions_for(cohort, inputs):
    plan = plan_splits(cohort, SplitSettings(folds=2, inner_folds=2, holdout=0), 0)
    outer = splits_of(plan, cohort)[:2]
    parts = [single_input_predictions(cohort, outer, name).assign(candidate=model) for model, name in inputs.items()]
    return plan, pd.concat(parts)


@each_study
def test_every_result_is_listed_once(graph, study):
    made = {
        name for name in graph.all_outputs() if re.fullmatch(rf"{study}_.*_(table|figure|verdict)|{study}_bundle", name)
    }
    listed = Counter(item.name for item in items_of(study))
    assert made == set(listed) | set(results_needed(study))
    assert max(listed.values()) == 1


def test_no_model_depends_on_a_report_setting(graph):
    settings = [name for name in graph.inputs() if name.startswith("params:report")]
    changed = graph.from_inputs(*settings).all_outputs()
    fitted = {"severity_stacks", "severity_predictions", "diagnosis_model", "progression_forecaster"}
    assert fitted <= graph.all_outputs() and not fitted & changed


@each_study
def test_a_report_is_whole_and_says_that_it_is_simulated(quick_run, study):
    page = html.fromstring(next(quick_run.rglob(f"{study}_report.html")).read_bytes()).find(".//main")
    word = docx.Document(next(quick_run.rglob(f"{study}_report.docx")))
    titles = [title.split(". ", 1)[1] for title in page.xpath(".//h2/text()")]
    assert titles[:3] == ["Summary", "Participants", "Methods"]
    assert titles[-2:] == ["Provenance", "TRIPOD+AI checklist"]
    assert page[0].text == word.paragraphs[0].text == SIMULATED
    assert not re.findall(r"\b(?:nan|NaN|inf|<NA>)\b", " ".join(page.itertext()))
    assert str(quick_run) not in page.text_content()
    assert len(word.tables) == len(page.xpath(".//table"))
    assert len(word.inline_shapes) == len(page.xpath(".//img")) == len(list(quick_run.rglob(f"{study}/*.png")))


@pytest.mark.parametrize(("study", "model"), [("severity", "stack"), ("diagnosis", "dnn")])
def test_the_summary_and_workbook_agree_with_the_metrics_file(quick_run, study, model):
    accuracy = json.loads(next(quick_run.rglob(f"{study}_metrics.json")).read_bytes())["models"][model]["accuracy"]
    summary = html.fromstring(next(quick_run.rglob(f"{study}_report.html")).read_bytes()).find(".//dl").text_content()
    assert "{value:.1%} (95% CI {low:.1%} to {high:.1%})".format(**accuracy) in summary
    book = openpyxl.load_workbook(next(quick_run.rglob(f"{study}_tables.xlsx")), read_only=True)
    assert [row[0] for row in book["contents"].values][1:] == book.sheetnames[1:]
    assert list(book["performance"].values)[1][:2] == (model, pytest.approx(accuracy["value"]))


def test_subgroups_can_come_from_a_column_that_the_model_ignores(tmp_path):
    frame = simulate(0, patients=80)
    frame["Site"] = np.where(np.arange(len(frame)) < 50, "north", "south")
    frame.loc[:9, "Severity"] = None  # rows that are left out must not shift the labels
    frame.to_csv(file := tmp_path / "hands.csv", index=False)
    cohort = read_cohort(file, "severity", {"ignore": ["Site"]})
    plan, predictions = predictions_for(cohort, {"stack": "CSA", "regression": "NRS"})

    def subgroups(*names, file=str(file)):
        settings = SubgroupSettings(severity=names, smallest=10)
        return nodes.score_subgroups(cohort, predictions, file, settings, FEW, 0, "stack").set_index("group")

    assert subgroups("Site", "sex").loc["north", "rows"] == 40
    with pytest.raises(UserError, match="Did you mean 'Site'"):
        subgroups("Sitte")
    with pytest.raises(UserError, match=r"report\.subgroups\.severity"):
        subgroups("Site", file=None)
    with pytest.raises(UserError, match=r"report\.comparator\.severity.*'NRS'"):
        nodes.weigh_decisions(cohort, plan, predictions, ComparatorSettings(severity="NRSS"), FEW, 0, "stack")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("levels", "rows"), [(2, 30), (7, 70)])
def test_evaluation_of_small_tables_draws_every_label_inside_the_figure(levels, rows):
    random, names = np.random.default_rng(0), [f"a very long name for $grade^ {level}" for level in range(levels)]
    frame = pd.DataFrame({"x": random.normal(size=rows), "z": random.normal(size=rows), "y": np.resize(names, rows)})
    cohort = read_cohort(frame, "severity", {"outcome": {"column": "y", "levels": names}})
    known = {"severity_cohort": cohort, "severity_dictionary": cohort.dictionary, "params:seed": 0}
    known |= {"severity_predictions": predictions_for(cohort, {"stack": "x", "regression": "z"})[1]}
    known |= {"params:report.intervals": FEW}
    for node in evaluation.evaluation_nodes("severity", "stack"):
        known |= node.run({name: known[name] for name in node.inputs})
    assert "holdout" not in known["severity_metrics"] and known["severity_holdout_table"].empty
    for drawn in (value for name, value in known.items() if name.endswith("_figure")):
        style.render(drawn, "png", dpi=100)
        box, (width, height) = drawn.get_tightbbox(), drawn.get_size_inches()
        assert min(box.x0, box.y0, width - box.x1, height - box.y1) > -0.01
