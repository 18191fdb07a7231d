"""The pipelines. Each holds its own nodes and those upstream of them, so any one runs on a fresh clone."""

from importlib import import_module

from kedro.pipeline import Pipeline

from carpal.project import STAGES, study_of


def register_pipelines() -> dict[str, Pipeline]:
    own = {stage: _own_nodes(stage) for stage in STAGES}
    graph = Pipeline(list(own.values()))
    # The main job also describes its cohort and its synthetic rows.
    own["severity_stacking"] += (own["data_processing"] + own["augmentation"]).only_nodes_with_tags("severity")
    named = {stage: graph.to_nodes(*(node.name for node in nodes.nodes)) for stage, nodes in own.items()}
    return {"__default__": graph} | named


def _own_nodes(stage: str) -> Pipeline:
    """Grouped for kedro-viz, and tagged with their study. Datasets keep their names."""
    nodes = import_module(f"carpal.pipelines.{stage}.pipeline").create_pipeline().nodes
    return Pipeline([node._copy(namespace=stage).tag(study_of(node.outputs[0])) for node in nodes])
