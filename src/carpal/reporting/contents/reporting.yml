severity:
  - section: Participants
    items:
      - {name: severity_flow_figure, caption: &flow The flow of participants.}
  - section: Sample size
    items:
      - name: severity_sample_size_table
        caption: &size >-
          The rows that a regression on these inputs needs under each criterion of Riley and, for several levels, of
          Pate: at the R² reached here, and at a cautious one.
      - name: severity_splits_table
        caption: &splits The real rows of each split. "Final" trains the saved model.
  - section: Net benefit
    text: &benefit >-
      Someone who would act at a risk of 20% accepts four needless actions for each needed one. Net benefit counts the
      true positives per row, less the false positives at that exchange rate. A model helps where its curve is highest.
    items:
      - name: severity_decision_figure
        caption: &decision Decision curves, with the model's 95% band. Every curve is from the outer folds.
      - name: severity_thresholds_table
        caption: &thresholds Net benefit at some thresholds. Treating no one has a net benefit of 0.
      - {name: severity_decision_table, caption: Decision curves., workbook_only: true}
  - section: Subgroups
    text: &subgroups >-
      These are the same predictions, scored within groups. A group's mix of outcomes moves its scores even where the
      model works equally well, so a difference is a question to follow up.
    items:
      - name: severity_subgroup_table
        caption: &subgroup_table The model's scores by subgroup. Numbers are cut at their median.
      - name: severity_subgroup_figure
        caption: &subgroup_figure The same, with 95% intervals. The dashed line is the whole cohort.
  - section: Stability
    text: &stability >-
      The model was fitted again on resamples of the patients. The spread shows how much a prediction owes to the
      luck of this sample.
    items:
      - name: severity_instability_figure
        caption: &instability_figure Probabilities from the refitted models against those from the saved model.
      - name: severity_instability_table
        caption: &instability_table >-
          By the level that the saved model calls: the absolute shift in that level's probability, and how often a
          refitted model calls another.

diagnosis:
  - section: Participants
    items:
      - {name: diagnosis_flow_figure, caption: *flow}
  - section: Sample size
    items:
      - {name: diagnosis_sample_size_table, caption: *size}
      - {name: diagnosis_splits_table, caption: *splits}
  - section: Net benefit
    text: *benefit
    items:
      - {name: diagnosis_decision_figure, caption: *decision}
      - {name: diagnosis_thresholds_table, caption: *thresholds}
      - {name: diagnosis_decision_table, caption: Decision curves., workbook_only: true}
  - section: Subgroups
    text: *subgroups
    items:
      - {name: diagnosis_subgroup_table, caption: *subgroup_table}
      - {name: diagnosis_subgroup_figure, caption: *subgroup_figure}
  - section: Stability
    text: *stability
    items:
      - {name: diagnosis_instability_figure, caption: *instability_figure}
      - {name: diagnosis_instability_table, caption: *instability_table}

progression:
  - section: Participants
    items:
      - {name: progression_flow_figure, caption: *flow}
  - section: Sample size
    items:
      - {name: progression_sample_size_table, caption: *size}
      - {name: progression_splits_table, caption: *splits}
