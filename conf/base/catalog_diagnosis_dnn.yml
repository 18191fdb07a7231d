diagnosis_model:
  type: carpal.project.datasets.Model
  filepath: 03_models/diagnosis_model.zip
  metadata: {kedro-viz: {layer: models}}

diagnosis_network_predictions:
  type: carpal.project.datasets.Rows
  filepath: 03_models/diagnosis_network_predictions.parquet
  metadata: {kedro-viz: {layer: models, preview: false}}

diagnosis_baseline_predictions:
  type: carpal.project.datasets.Rows
  filepath: 03_models/diagnosis_baseline_predictions.parquet
  metadata: {kedro-viz: {layer: models, preview: false}}

diagnosis_predictions:
  type: carpal.project.datasets.Rows
  filepath: 03_models/diagnosis_predictions.parquet
  metadata: {kedro-viz: {layer: models, preview: false}}

diagnosis_background:
  type: carpal.project.datasets.Model
  filepath: 03_models/diagnosis_background.zip
  metadata: {kedro-viz: {layer: models}}

diagnosis_shap_values:
  type: carpal.project.datasets.Rows
  filepath: 04_points/diagnosis/shap_values.parquet
  metadata: {kedro-viz: {layer: results, preview: false}}
