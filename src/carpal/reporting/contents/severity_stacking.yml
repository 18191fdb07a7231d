severity:
  - section: The stack
    items:
      - name: severity_summary_table
        caption: The cohort and the stack at a glance.
        paper: Table 11
      - name: severity_settings_table
        caption: The settings of each learner in the saved model.
        paper: Table 7
      - name: severity_weights_table
        caption: Each member's weight in the saved blend, with its range over the splits.
      - name: severity_learning_curve_figure
        caption: >-
          Accuracy on real rows as the training set grows. A test curve that is still rising means that more
          patients would help.
        paper: Figures 11 and 15
      - name: severity_learning_curve_table
        caption: The points of the learning curves, with log loss.
        workbook_only: true
      - name: severity_conformal_table
        caption: How often the set of plausible grades held the true one on the outer folds, and its size.
