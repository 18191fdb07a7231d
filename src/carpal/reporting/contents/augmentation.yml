severity:
  - section: Class imbalance
    text: >-
      An oversampler adds synthetic rows to a training set, and never to a test set. Each is shown here on one
      training set, whether or not the model uses it. Synthetic rows are compared with real rows of the same grades,
      in the same proportions.
    items:
      - name: severity_stages_table
        caption: Rows and columns at each stage. The three oversamplers are alternatives.
        paper: Table 3
      - name: severity_fidelity_table
        caption: >-
          How far synthetic rows depart from real ones. A gap is the largest difference between two cumulative
          distributions, or between two shares of a category. An SD ratio under 1 means too little spread.
        readable: [sampler]
      - name: severity_fidelity_distributions_figure
        caption: The distribution of each number in real and in synthetic rows.
      - name: severity_fidelity_correlations_figure
        caption: The correlation of each pair of inputs. Points on the dashed line are unchanged.
      - name: severity_fidelity_projections_figure
        caption: A sample of real and synthetic rows on two principal components, and on a t-SNE map.
      - name: severity_fidelity_inputs_table
        caption: Each input in real and in synthetic rows.
        readable: [sampler]
        workbook_only: true
      - name: severity_fidelity_distributions_table
        caption: Histograms of real and synthetic rows.
        workbook_only: true
      - name: severity_fidelity_correlations_table
        caption: Correlations in real and synthetic rows.
        workbook_only: true
