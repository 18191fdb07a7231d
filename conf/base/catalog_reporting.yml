"{study}_report_html":
  type: carpal.project.datasets.File
  filepath: 07_deliverables/{study}_report.html
  metadata: {kedro-viz: {layer: deliverables}}

"{study}_report_docx":
  type: carpal.project.datasets.File
  filepath: 07_deliverables/{study}_report.docx
  metadata: {kedro-viz: {layer: deliverables}}

"{study}_report_workbook":
  type: carpal.project.datasets.File
  filepath: 07_deliverables/{study}_tables.xlsx
  metadata: {kedro-viz: {layer: deliverables}}
