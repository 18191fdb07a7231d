severity:
  - section: What the model uses
    text: >-
      A SHAP value is an input's share of the gap between a hand's predicted probability and that of a background
      of cohort averages. These are values of the whole final stack, over the inputs as recorded. They describe
      the model, not causes, and correlated inputs share their credit.
    items:
      - name: severity_shap_importance_figure
        caption: Mean absolute SHAP value of each input, stacked over the grades.
      - name: severity_shap_importance_table
        caption: Mean absolute SHAP values. The largest error is the largest standard error of a value; 0 is exact.
      - name: severity_shap_summary_figure
        caption: SHAP values for each grade. A dot is a hand, coloured by the rank of its value.
      - name: severity_shap_dependence_figure
        caption: SHAP value against value for the leading inputs, for each grade's probability.
      - name: severity_permutation_figure
        caption: Permutation importance of the inputs on held-out hands.
      - name: severity_permutation_table
        caption: Permutation importance of the inputs on held-out hands, with 95% intervals over patients.
        workbook_only: true
  - section: Worked examples
    text: >-
      Each example is a typical hand, made of the medians and commonest categories of a grade with at least ten
      hands. None is a patient's record.
    items:
      - name: severity_shap_waterfall_figure
        caption: How the inputs move the predicted grade's probability from the background's (dashed).
      - name: severity_shap_force_figure
        caption: The same reasons as forces. Red raises the probability and blue lowers it.
      - name: severity_shap_reasons_table
        caption: SHAP values of the typical hands.
        workbook_only: true
      - name: severity_lime_figure
        caption: LIME weights for the predicted grade. Trust them less where the local fit is poor.
        paper: Figure 17
      - name: severity_lime_table
        caption: LIME weights of the typical hands.
        workbook_only: true
  - section: Agreement of SHAP and LIME
    text: >-
      Both methods explain the same held-out hands' predicted grades, and columns are ranked by mean absolute
      weight. Intervals resample patients. The p-value takes the columns as independent, which they are not.
    items:
      - name: severity_shap_lime_table
        caption: Rank correlation, and how many of the top columns are shared, with 95% intervals.
        paper: Table 12
        readable: [space]
      - name: severity_shap_lime_figure
        caption: Ranks by SHAP and by LIME. Red columns lead in both.
        paper: Figure 21
      - name: severity_shap_lime_ranks_table
        caption: Mean absolute weights and ranks.
        workbook_only: true
  - section: Inside the stack
    text: >-
      The meta-learner sees the members' probabilities, so this view says which members it trusts and not which
      findings matter. All of it is computed on held-out hands.
    items:
      - name: severity_meta_permutation_figure
        caption: Permutation importance of the meta-features.
        paper: Figure 18
      - name: severity_meta_permutation_table
        caption: Permutation importance of the meta-features, with 95% intervals over patients.
        workbook_only: true
      - name: severity_meta_shap_importance_figure
        caption: Mean absolute SHAP value of each meta-feature, stacked over the grades.
        paper: Figure 19
      - name: severity_meta_shap_importance_table
        caption: Mean absolute SHAP values of the meta-features.
        workbook_only: true
      - name: severity_meta_shap_summary_figure
        caption: The meta-learner's SHAP values for each grade.
        paper: Figure 20
      - name: severity_meta_separation_table
        caption: Each meta-feature against the true grade, on one hand of each patient. The p-values are unadjusted.
      - name: severity_pca_variance_figure
        caption: Variance on the principal components of each space, with columns standardised.
        paper: Figure 7
      - name: severity_pca_summary_table
        caption: How many components each space needs.
        readable: [space]
      - name: severity_pca_variance_table
        caption: Variance on each principal component.
        workbook_only: true
      - name: severity_space_map_figure
        caption: PCA and t-SNE maps, coloured by true grade. Distances between t-SNE clusters mean little.
        paper: Figure 8
