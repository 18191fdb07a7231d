severity:
  - section: Participants
    items:
      - name: severity_flow_table
        caption: &flow Rows read, left out and analysed.
        workbook_only: true
      - name: severity_characteristics_table
        caption: >-
          The cohort by grade. Percentages are of known values. Each p is from a one-way ANOVA or Pearson's test, and
          takes the rows to be independent.
        paper: Table 2
      - name: severity_query_counts_table
        caption: &queries Values that were queried and kept. The spreadsheet of data queries lists them by row.
      - name: severity_outliers_table
        caption: &outliers >-
          Values beyond Tukey's fences, 1.5 interquartile ranges outside the quartiles; those far out are beyond 3.
          Implausible values are outside the dictionary's limits. All were kept.
  - section: Inputs
    text: These describe real rows only. Nothing here chose an input or a feature for the model.
    items:
      - name: severity_statistics_table
        caption: Each input's distribution. The mean of a two-level input is the share of the level named.
        columns: [input, count, mean, sd, minimum, q1, median, q3, maximum, skew, kurtosis]
        paper: Table 4
      - name: severity_histograms_figure
        caption: The distribution of each number (of a wide table, the 12 most associated with the grade).
        paper: Figure 3
      - name: severity_correlations_figure
        caption: Correlations between those numbers.
        paper: Figure 2
      - name: severity_spread_figure
        caption: Those numbers by grade. Boxes hold the median and quartiles; whiskers reach the 5th and 95th centiles.
        paper: Figure 4
      - name: severity_categories_figure
        caption: The categories by grade (at most 12 inputs, each with its 8 commonest values).
        paper: Figure 5
      - name: severity_associations_table
        caption: >-
          Each input against the grade. Two rows of one patient are not independent, so each test is repeated on
          one row of each patient, drawn at random.
        paper: Table 5
      - name: severity_features_figure
        caption: How well each input and engineered feature separates the grades on its own (at most the best 60).
        paper: Figure 6
      - name: severity_features_table
        caption: The model's features, as fitted on all real rows.
        workbook_only: true
      - name: severity_histograms_table
        caption: Histograms of the numbers.
        workbook_only: true
      - name: severity_correlations_table
        caption: Correlations between the numbers.
        workbook_only: true
      - name: severity_spread_table
        caption: Centiles of the numbers by grade.
        workbook_only: true
      - name: severity_categories_table
        caption: Counts of the categories by grade.
        workbook_only: true

diagnosis:
  - section: Participants
    items:
      - name: diagnosis_flow_table
        caption: *flow
        workbook_only: true
      - name: diagnosis_characteristics_table
        caption: >-
          The cohort by diagnosis. Percentages are of known values. Each p is from a one-way ANOVA or Pearson's test,
          and takes the rows to be independent.
      - name: diagnosis_query_counts_table
        caption: *queries
      - name: diagnosis_outliers_table
        caption: *outliers

progression:
  - section: Participants
    items:
      - name: progression_flow_table
        caption: *flow
        workbook_only: true
      - name: progression_characteristics_table
        caption: >-
          The cohort at baseline, by group. Percentages are of known values. Each p is from a one-way ANOVA or
          Pearson's test.
      - name: progression_query_counts_table
        caption: *queries
      - name: progression_outliers_table
        caption: *outliers
