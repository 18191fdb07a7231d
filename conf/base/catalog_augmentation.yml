severity_synthetic_rows:
  type: carpal.project.datasets.Rows
  filepath: 02_model_input/severity_synthetic_rows.parquet
  metadata: {kedro-viz: {layer: model_input, preview: false}}
