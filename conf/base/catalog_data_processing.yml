"{study}_queries":
  type: carpal.project.datasets.File
  filepath: 01_cohorts/{study}_queries.xlsx
  metadata: {kedro-viz: {layer: cohorts, preview: false}}
