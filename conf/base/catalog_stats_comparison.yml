severity_rival_predictions:
  type: carpal.project.datasets.Rows
  filepath: 03_models/severity_rival_predictions.parquet
  metadata: {kedro-viz: {layer: models, preview: false}}

severity_recipe_predictions:
  type: carpal.project.datasets.Rows
  filepath: 03_models/severity_recipe_predictions.parquet
  metadata: {kedro-viz: {layer: models, preview: false}}

severity_meta_learner_predictions:
  type: carpal.project.datasets.Rows
  filepath: 03_models/severity_meta_learner_predictions.parquet
  metadata: {kedro-viz: {layer: models, preview: false}}
