severity:
  - section: Performance
    text: &pooled >-
      Each row was predicted by models that had never seen its patient. Scores pool the outer folds, and brackets
      hold 95% intervals from resampling patients.
    items:
      - name: severity_baseline_table
        caption: The stack against penalised regression, on the same rows. Lower is better for log loss and Brier score.
      - name: severity_performance_figure
        caption: Every model's scores, with 95% intervals.
      - name: severity_performance_table
        caption: Scores of the stack, the baseline and each member.
        columns: &table_8 [candidate, accuracy, precision_macro, recall_macro, f1_macro, roc_auc, mcc, kappa, log_loss]
        paper: Tables 8 and 11
      - name: severity_holdout_table
        caption: &holdout The same scores on one hold-out. It tests fewer rows, so it is less precise than the outer folds.
        columns: *table_8
      - name: severity_per_class_table
        caption: Each grade against the rest.
        columns: [candidate, level, precision, recall, specificity, f1, roc_auc, pr_auc]
        paper: Table 9
      - name: severity_confusion_figure
        caption: &confusion >-
          Rows by true and predicted level (the mean, where folds are repeated). Shading is the share of the true level.
        paper: Figure 10
      - {name: severity_confusion_table, caption: Confusion matrices., workbook_only: true}
      - name: severity_impact_table
        caption: >-
          Errors by their consequence, as percentages of all rows. Every false call of the worst grade is counted,
          whichever grade was true. Where folds are repeated, a count is the mean.
        paper: Table 13
      - name: severity_roc_figure
        caption: ROC curves of each grade against the rest. The diagonal is chance.
        paper: Figure 12
      - {name: severity_roc_table, caption: ROC curves., workbook_only: true}
      - name: severity_precision_recall_figure
        caption: Precision-recall curves of each grade against the rest. The level line is the grade's prevalence.
      - {name: severity_precision_recall_table, caption: Precision-recall curves., workbook_only: true}
  - section: Calibration
    text: &calibration >-
      A calibrated model has an intercept of 0 and a slope of 1. A positive intercept means that its probabilities
      are too low on average, and a slope under 1 that they are too extreme.
    items:
      - name: severity_calibration_figure
        caption: &smooth >-
          Smooth calibration curves, with the model's 95% band. The diagonal is ideal, and the grey bars show where
          the model's predictions lie.
      - name: severity_calibration_table
        caption: &line >-
          Observed and mean predicted proportion, calibration intercept and slope, and expected calibration error (ECE).
          A dash is a value that these rows cannot estimate.
      - {name: severity_calibration_curve_table, caption: Smooth calibration curves., workbook_only: true}

diagnosis:
  - section: Performance
    text: *pooled
    items:
      - name: diagnosis_baseline_table
        caption: >-
          The network against penalised regression, on the same rows. Precision, recall, specificity, NPV and F1 are
          those of the case. Lower is better for log loss and Brier score.
      - name: diagnosis_performance_figure
        caption: Every model's scores, with 95% intervals.
      - name: diagnosis_performance_table
        caption: Scores of every model.
        columns: &table_5 [candidate, accuracy, precision, recall, specificity, npv, f1, roc_auc, log_loss]
      - {name: diagnosis_holdout_table, caption: *holdout, columns: *table_5}
      - {name: diagnosis_per_class_table, caption: Each level against the other., workbook_only: true}
      - {name: diagnosis_confusion_figure, caption: *confusion}
      - {name: diagnosis_confusion_table, caption: Confusion matrices., workbook_only: true}
      - {name: diagnosis_impact_table, caption: "Missed and false diagnoses, as percentages of all rows."}
      - {name: diagnosis_roc_figure, caption: ROC curves. The diagonal is chance.}
      - {name: diagnosis_roc_table, caption: ROC curves., workbook_only: true}
      - {name: diagnosis_precision_recall_figure, caption: Precision-recall curves. The level line is the prevalence.}
      - {name: diagnosis_precision_recall_table, caption: Precision-recall curves., workbook_only: true}
  - section: Calibration
    text: *calibration
    items:
      - {name: diagnosis_calibration_figure, caption: *smooth}
      - {name: diagnosis_calibration_table, caption: *line}
      - {name: diagnosis_calibration_curve_table, caption: Smooth calibration curves., workbook_only: true}
