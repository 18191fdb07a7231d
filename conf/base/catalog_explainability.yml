severity_final_stack:
  type: carpal.project.datasets.Model
  filepath: 03_models/severity_final_stack.zip
  metadata: {kedro-viz: {layer: models}}

severity_shap_values:
  type: carpal.project.datasets.Rows
  filepath: 04_points/severity/shap_values.parquet
  metadata: {kedro-viz: {layer: results, preview: false}}
