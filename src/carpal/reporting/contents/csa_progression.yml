progression:
  - section: Change over time
    text: >-
      These results come from a linear mixed model, which uses every visit that took place. They describe change
      after treatment. Only a comparison with a randomised control group could show its effect.
    items:
      - name: progression_trajectories_figure
        caption: Mean of each measure at each visit, with 95% intervals.
        paper: Figure 6
      - name: progression_group_trajectories_figure
        caption: Means by group, with 95% intervals.
        paper: Figure 7
      - name: progression_trajectories_table
        caption: Modelled means, and changes from the first visit. Patients are those seen at that visit.
      - name: progression_mixed_model_table
        caption: Type III tests in the mixed model.
        readable: [effect]
      - name: progression_important_change_table
        caption: Patients whose change from baseline reached the minimal important difference, with Wilson intervals.
  - section: Follow-up and baseline
    text: >-
      Patients who start high tend to fall the most whatever is done, which is regression to the mean. Modelling
      the later value on the baseline allows for it. A slope of 1 means the same change at every baseline.
    items:
      - name: progression_on_baseline_figure
        caption: Each measure at its last visit, against baseline.
      - name: progression_on_baseline_table
        caption: The slope on baseline, and the differences between groups at equal baseline.
      - name: progression_change_by_group_table
        caption: >-
          Median and quartiles of the change from baseline to the last visit, with the Kruskal-Wallis test. Groups
          that share a letter do not differ by Dunn's test. Where a baseline value defines the groups, as with the
          ultrasound stage, regression to the mean affects this comparison.
        paper: Table 8
  - section: Analysis of variance
    text: These tests use only the patients who attended every visit.
    items:
      - name: progression_visit_means_table
        caption: Means by visit. Visits that share a letter do not differ by adjusted paired t-tests.
        paper: Table 9
      - name: progression_repeated_anova_table
        caption: Repeated-measures ANOVA, overall and within each group, with the Greenhouse-Geisser (GG) correction.
        columns: [measure, group, patients, F, df1, df2, epsilon, p_gg, partial_eta2]
        paper: Table 9
      - name: progression_mixed_anova_table
        caption: Group by time ANOVA, with Type III sums of squares and the Greenhouse-Geisser (GG) correction.
        columns: [measure, effect, patients, F, df1, df2, epsilon, p_gg, partial_eta2]
        readable: [effect]
        paper: Table 10
      - name: progression_simple_effects_table
        caption: Simple effect of group at each visit. Groups that share a letter do not differ by Welch's t-test.
        columns: [measure, visit, group, patients, mean, sd, letters, F, p]
        paper: Table 10
      - name: progression_pairs_table
        caption: Every pairwise test behind the letters. For Dunn's test the difference is in mean ranks.
        workbook_only: true
  - section: Forecasts
    text: >-
      Every score is from patients whom the model had not seen, and no forecast uses the visit that it predicts.
      "Selected" is the saved forecaster, which takes for each measure and visit the candidate that did best within
      the training rows.
    items:
      - name: progression_overall_table
        caption: Errors over all of a measure's forecasts, and the coverage and mean width of the prediction intervals.
        columns: [measure, candidate, mae, mae_low, mae_high, rmse, coverage, coverage_low, coverage_high, width]
      - name: progression_forecast_errors_figure
        caption: Mean absolute error (MAE) at each visit, with 95% intervals.
      - name: progression_saved_table
        caption: The saved forecaster at each visit.
        columns: [measure, visit, basis, patients, mae, mae_low, mae_high, r2, coverage, coverage_low, coverage_high, width]
        readable: [basis]
      - name: progression_saved_forecasts_figure
        caption: Observed values and residuals of the saved forecaster, from all earlier visits.
      - name: progression_learners_table
        caption: The random forest and the multilayer perceptron, on the first measure.
        columns: [measure, visit, basis, candidate, training_r2, r2, mae, mae_low, mae_high, mse, median_se]
        readable: [basis, candidate]
        paper: Table 7
      - name: progression_learner_forecasts_figure
        caption: Their observed values and residuals, from all earlier visits.
        paper: Figure 5
      - name: progression_differences_table
        caption: Mean absolute error less that of each simpler candidate, on the same patients.
        readable: [candidate, against]
        workbook_only: true
      - name: progression_scores_table
        caption: Every score of every candidate at every visit.
        workbook_only: true
      - name: progression_choices_table
        caption: The candidate that each split chose, and half the width of its interval. Split "final" is the saved one.
        workbook_only: true
  - section: Who was left out
    items:
      - name: progression_left_out_table
        caption: How many each analysis used and left out. The file left_out_rows.csv gives their source rows.
