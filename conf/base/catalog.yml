# Paths start from the parameter output_dir. Every name starts with its study: severity, diagnosis or progression.
# Folders 01 to 04 hold rows about patients, and their types show none in kedro-viz. Folders 05 to 07 hold aggregates.

"{study}_cohort":
  type: carpal.project.datasets.CohortDataset
  filepath: 01_cohorts/{study}_cohort.zip
  metadata: {kedro-viz: {layer: cohorts, preview: false}}

"{study}_dictionary":
  type: carpal.project.datasets.DictionaryDataset
  filepath: 01_cohorts/{study}_dictionary.json
  metadata: {kedro-viz: {layer: cohorts}}

"{study}_split_plan":
  type: carpal.project.datasets.Rows
  filepath: 02_model_input/{study}_split_plan.parquet
  metadata: {kedro-viz: {layer: model_input, preview: false}}

"{study}_{name}_points":
  type: carpal.project.datasets.Rows
  filepath: 04_points/{study}/{name}.parquet
  metadata: {kedro-viz: {layer: results, preview: false}}

"{study}_{name}_table":
  type: carpal.project.datasets.Table
  filepath: 05_tables/{study}/{name}.csv
  metadata: {kedro-viz: {layer: results}}

"{study}_{name}_verdict":
  type: carpal.project.datasets.Verdict
  filepath: 05_tables/{study}/{name}_verdict.txt
  metadata: {kedro-viz: {layer: results}}

"{study}_methods":
  type: carpal.project.datasets.Text
  filepath: 05_tables/{study}/methods.txt
  metadata: {kedro-viz: {layer: results}}

"{study}_metrics":
  type: carpal.project.datasets.Json
  filepath: 05_tables/{study}_metrics.json
  metadata: {kedro-viz: {layer: results}}

"{study}_{name}_figure":
  type: carpal.project.datasets.Figure
  filepath: 06_figures/{study}/{name}.svg
  metadata: {kedro-viz: {layer: figures}}

"{study}_bundle":
  type: carpal.project.datasets.BundleDataset
  filepath: 07_deliverables/{study}.carpal
  metadata: {kedro-viz: {layer: deliverables}}

# The oversampling stage reads this table, and kedro-viz shows layers only if data flows through them one way.
severity_features_table:
  type: carpal.project.datasets.Table
  filepath: 05_tables/severity/features.csv
  metadata: {kedro-viz: {layer: model_input}}
