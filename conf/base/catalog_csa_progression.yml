progression_forecasts:
  type: carpal.project.datasets.Rows
  filepath: 03_models/progression_forecasts.parquet
  metadata: {kedro-viz: {layer: models, preview: false}}

progression_forecaster:
  type: carpal.project.datasets.Model
  filepath: 03_models/progression_forecaster.zip
  metadata: {kedro-viz: {layer: models}}

progression_test_account:
  type: carpal.project.datasets.Rows
  filepath: 04_points/progression/test_account.parquet
  metadata: {kedro-viz: {layer: results, preview: false}}

progression_test_absences:
  type: carpal.project.datasets.Rows
  filepath: 04_points/progression/test_absences.parquet
  metadata: {kedro-viz: {layer: results, preview: false}}

progression_left_out_rows:
  type: carpal.project.datasets.File
  filepath: 04_points/progression/left_out_rows.csv
  metadata: {kedro-viz: {layer: results, preview: false}}
