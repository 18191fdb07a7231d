"""The real catalog, parameters and pipelines fit together."""

import json
import subprocess
import sys
from graphlib import TopologicalSorter
from itertools import product

import pytest
from kedro.framework.project import configure_project, pipelines
from pydantic import BaseModel

from carpal.project import BUILT_IN_CONF, STAGES, STUDIES, study_of
from carpal.project.datasets import CohortDataset, Rows, Stored
from carpal.project.keys import dataset_keys
from carpal.project.parameters import PREFIX, parameter_types, value_at
from carpal.project.publishing import PATIENT_FOLDERS
from carpal.project.session import Session


@pytest.fixture(scope="module")
def context(tmp_path_factory):
    configure_project("carpal", preserve_logging=True)
    return Session.create(tmp_path_factory.mktemp("project")).load_context()


@pytest.fixture(scope="module")
def graph(context):
    return pipelines["__default__"]


@pytest.fixture(scope="module")
def datasets(context, graph):
    catalog = context.catalog
    return {name: catalog.get(name) for name in graph.all_outputs()}


def layer(dataset):
    return dataset.metadata["kedro-viz"]["layer"]


def _seen(box, graph):
    """What goes into a closed box, and what comes out."""
    return box.inputs(), box.outputs() | (box.all_outputs() & (graph - box).inputs())


def leaves(section, prefix=""):
    for name, value in section.items():
        yield from leaves(value, f"{prefix}{name}.") if isinstance(value, dict) and value else [f"{prefix}{name}"]


def test_each_pipeline_needs_nothing_but_parameters(graph):
    assert list(pipelines) == ["__default__", *STAGES]
    for stage in STAGES:
        assert all(name.startswith(PREFIX) for name in pipelines[stage].inputs())
        assert set(graph.only_nodes_with_namespaces([stage]).nodes) <= set(pipelines[stage].nodes)


def test_the_main_job_describes_its_cohort_and_touches_no_other_study(graph):
    outputs = pipelines["severity_stacking"].all_outputs()
    assert {study_of(name) for name in outputs} == {"severity"}
    assert {"severity_bundle", "severity_metrics", "severity_characteristics_table"} <= outputs


def test_each_node_serves_one_study_and_ignores_where_it_runs(graph):
    for node in graph.nodes:
        assert len({study_of(name) for name in node.inputs + node.outputs if not name.startswith(PREFIX)}) == 1
        assert not {"parameters", "params:jobs", "params:output_dir"} & set(node.inputs)


def test_every_dataset_is_stored_in_a_place_of_its_own(datasets):
    assert [name for name, dataset in datasets.items() if not isinstance(dataset, Stored)] == []
    paths = [path for dataset in datasets.values() for path in dataset.public_files]
    assert len(paths) == len(set(paths))
    names = [path.name for path in paths]
    public = [f"{study}{end}" for study, end in product(STUDIES, (".carpal", "_metrics.json", "_report.html"))]
    assert all(names.count(name) == 1 for name in [*public, "leakage_audit.csv", "mixed_anova.csv"])


def test_every_catalog_entry_is_used(context, datasets):
    assert {name for name in context.config_loader["catalog"] if "{" not in name} <= set(datasets)


def test_data_flows_one_way_through_the_layers(graph, datasets):
    """kedro-viz drops all layers if it does not."""
    order = TopologicalSorter()
    boxes = [graph.only_nodes_with_namespaces([stage]) for stage in STAGES]
    flows = [(node.inputs, node.outputs) for node in graph.nodes] + [_seen(box, graph) for box in boxes]
    for inputs, outputs in flows:
        for source, output in product(datasets.keys() & inputs, outputs):
            order.add(layer(datasets[output]), *{layer(datasets[source])} - {layer(datasets[output])})
    assert next(order.static_order()) == "cohorts"


def test_patient_rows_stay_in_their_folders_with_no_preview(context, datasets):
    for name, dataset in datasets.items():
        if isinstance(dataset, Rows | CohortDataset):
            assert dataset.filepath.relative_to(context.output_dir).parts[0] in PATIENT_FOLDERS, name
            assert not hasattr(dataset, "preview")


def test_every_parameter_is_used(context, graph):
    # A report lists its study's whole section, which is no use of it.
    taken = {name.removeprefix(PREFIX) for name in graph.inputs()} - set(STUDIES) | {"output_dir", "jobs", "cluster"}
    keys = leaves(context.config_loader["parameters"])
    assert [key for key in keys if not any(f"{key}.".startswith(f"{section}.") for section in taken)] == []


def test_the_built_in_parameters_list_every_setting_at_its_default(context, graph):
    defaults = context.config_loader["parameters"]
    for key, kind in parameter_types(graph).items():
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            assert set(value_at(defaults, key)) == set(kind.model_fields), key
            if not key.endswith(".splits"):  # one class serves three studies, of which two differ from it
                assert value_at(context.params, key) == kind(), key


@pytest.mark.parametrize("env", ["quick", "paper", "tuned", "cluster"])
def test_each_environment_is_valid_and_differs(context, tmp_path, env):
    assert (BUILT_IN_CONF / env).is_dir()
    assert Session.create(tmp_path, env=env).load_context().params != context.params


def test_keys_are_the_same_in_another_process(context, graph):
    program = (
        "import json, sys; from kedro.framework.project import configure_project, pipelines;"
        "from carpal.project import keys, session; configure_project('carpal');"
        "catalog = session.Session.create(sys.argv[1]).load_context().catalog;"
        "print(json.dumps(keys.dataset_keys(pipelines['__default__'], catalog, {})))"
    )
    command = [sys.executable, "-c", program, context.project_path]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert json.loads(printed.splitlines()[-1]) == dataset_keys(graph, context.catalog, {})
