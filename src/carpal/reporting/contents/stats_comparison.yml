severity:
  - section: Comparison of classifiers
    text: >-
      Every candidate was tested on the same real rows of the same outer folds. Those folds share training rows, so
      read the first table's tests, which allow for that. The rank tests and paired tests after it take the folds to
      be independent.
    items:
      - name: severity_stack_tests_table
        caption: >-
          The stack minus each other candidate, with a 95% interval and a p from resampling patients. Beside them is
          Nadeau and Bengio's corrected t-test over the folds, with its p before and after Holm's adjustment.
      - name: severity_classifiers_table
        caption: >-
          Mean and SD over the folds. The rivals have scikit-learn's default settings, the engineered features and
          the sampler in use; the support vector machine learns from at most 10,000 rows.
        paper: Table 6
      - name: severity_classifiers_figure
        caption: The same means, with one SD to either side.
        paper: Figure 9
      - name: severity_meta_learners_table
        caption: >-
          The stack under each meta-learner, over the same members. These scores did not choose the one in use.
        paper: Table 10
      - name: severity_overfitting_table
        caption: Accuracy on each fold's real training rows and on its test rows.
        paper: Table 16
      - name: severity_fold_scores_table
        caption: Accuracy in each fold.
        paper: Table 17
      - name: severity_friedman_table
        caption: Friedman's test of those accuracies.
        paper: Table 18
      - name: severity_ranks_table
        caption: Mean ranks over the folds; 1 is best.
        paper: Table 19
      - name: severity_ranks_figure
        caption: Mean ranks. A bar joins candidates that Nemenyi's test cannot tell apart.
        paper: Figure 24
      - name: severity_nemenyi_figure
        caption: Nemenyi's p for each pair.
        paper: Figure 25
      - name: severity_nemenyi_table
        caption: Nemenyi's test of each pair.
        readable: [versus]
        paper: Table 20
        workbook_only: true
      - name: severity_paired_tests_table
        caption: The stack's accuracy minus each other candidate's, by Wilcoxon's test, the paired t-test and Cohen's d.
        paper: Table 21
  - section: Ablation and samplers
    text: >-
      One part of the recipe changes at a time, on the same real test rows. XGBoost is uncalibrated here, so that
      each sampler's effect on its probabilities shows.
    items:
      - name: severity_recipe_changes_table
        caption: What each change does to accuracy and to log loss (lower is better), with 95% intervals.
      - name: severity_ablation_table
        caption: >-
          Each configuration adds to the one before; means over the folds. C4 also calibrates its members on real
          rows, which undoes ADASYN's shift of the probabilities.
        columns: [configuration, accuracy, accuracy_sd, f1_macro, mcc, roc_auc, log_loss]
        paper: Table 14
      - name: severity_ablation_figure
        caption: The same means, with one SD to either side.
        paper: Figure 22
      - name: severity_samplers_table
        caption: XGBoost on the plain inputs under each sampler. Top recall is that of the highest grade.
        columns: [sampler, accuracy, accuracy_sd, f1_macro, top_recall, mcc, log_loss]
        paper: Table 15
      - name: severity_samplers_figure
        caption: The same means, with one SD to either side.
        paper: Figure 23
      - name: severity_sampler_calibration_curve_figure
        caption: Calibration under each sampler. A curve below the diagonal overstates that grade's probability.
      - name: severity_sampler_calibration_table
        caption: Each grade's observed share and mean predicted probability under each sampler, with the calibration line.
      - name: severity_sampler_calibration_curve_table
        caption: Calibration curves under each sampler.
        workbook_only: true
  - section: Leakage audit
    text: >-
      None of these figures is the model's performance. One LightGBM, with the severity paper's settings, is scored
      under three protocols. Oversampling before the split puts a test row's synthetic relatives in the training set,
      which flatters real and synthetic test rows alike. The third protocol is our inference from the paper's printed
      counts. All three split by row, as the paper does.
    items:
      - name: severity_leakage_audit_figure
        caption: Accuracy under each protocol, with real and synthetic test rows scored apart.
      - name: severity_leakage_audit_table
        caption: The same, as means over repeated splits.
        readable: [protocol]
