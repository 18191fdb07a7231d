# Each model entry holds one fit per split: the outer folds, the hold-out, and `final`, on every row.

severity_features:
  type: carpal.project.datasets.Model
  filepath: 02_model_input/severity_features.zip
  metadata: {kedro-viz: {layer: model_input}}

severity_training_sets:
  type: carpal.project.datasets.Model
  filepath: 02_model_input/severity_training_sets.zip
  metadata: {kedro-viz: {layer: model_input, preview: false}}

severity_member_settings:
  type: carpal.project.datasets.Json
  filepath: 03_models/severity_member_settings.json
  metadata: {kedro-viz: {layer: models}}

severity_regression_fits:
  type: carpal.project.datasets.Model
  filepath: 03_models/severity_regression_fits.zip
  metadata: {kedro-viz: {layer: models}}

severity_spline_fits:
  type: carpal.project.datasets.Model
  filepath: 03_models/severity_spline_fits.zip
  metadata: {kedro-viz: {layer: models}}

severity_xgboost_fits:
  type: carpal.project.datasets.Model
  filepath: 03_models/severity_xgboost_fits.zip
  metadata: {kedro-viz: {layer: models}}

severity_random_forest_fits:
  type: carpal.project.datasets.Model
  filepath: 03_models/severity_random_forest_fits.zip
  metadata: {kedro-viz: {layer: models}}

severity_lightgbm_fits:
  type: carpal.project.datasets.Model
  filepath: 03_models/severity_lightgbm_fits.zip
  metadata: {kedro-viz: {layer: models}}

severity_catboost_fits:
  type: carpal.project.datasets.Model
  filepath: 03_models/severity_catboost_fits.zip
  metadata: {kedro-viz: {layer: models}}

severity_one_vs_rest_fits:
  type: carpal.project.datasets.Model
  filepath: 03_models/severity_one_vs_rest_fits.zip
  metadata: {kedro-viz: {layer: models}}

severity_members:
  type: carpal.project.datasets.Model
  filepath: 03_models/severity_members.zip
  metadata: {kedro-viz: {layer: models}}

severity_meta_features:
  type: carpal.project.datasets.Model
  filepath: 03_models/severity_meta_features.zip
  metadata: {kedro-viz: {layer: models, preview: false}}

severity_selected_meta_features:
  type: carpal.project.datasets.Model
  filepath: 03_models/severity_selected_meta_features.zip
  metadata: {kedro-viz: {layer: models, preview: false}}

severity_final_settings:
  type: carpal.project.datasets.Json
  filepath: 03_models/severity_final_settings.json
  metadata: {kedro-viz: {layer: models}}

severity_stacks:
  type: carpal.project.datasets.Model
  filepath: 03_models/severity_stacks.zip
  metadata: {kedro-viz: {layer: models}}

severity_background:
  type: carpal.project.datasets.Model
  filepath: 03_models/severity_background.zip
  metadata: {kedro-viz: {layer: models}}

severity_predictions:
  type: carpal.project.datasets.Rows
  filepath: 03_models/severity_predictions.parquet
  metadata: {kedro-viz: {layer: models, preview: false}}

severity_inner_predictions:
  type: carpal.project.datasets.Rows
  filepath: 03_models/severity_inner_predictions.parquet
  metadata: {kedro-viz: {layer: models, preview: false}}

severity_conformal:
  type: carpal.project.datasets.Model
  filepath: 03_models/severity_conformal.zip
  metadata: {kedro-viz: {layer: models}}
