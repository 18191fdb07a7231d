diagnosis:
  - section: Optimisers and inputs
    text: >-
      All networks share the folds, so their differences are paired. Where nerve conduction and ultrasound define the
      diagnosis and are also inputs, the network without them is the one that says what can be known before testing.
    items:
      - name: diagnosis_optimisers_table
        caption: The network under each optimiser and set of inputs.
        columns: [inputs, optimiser, accuracy, precision, recall, f1, roc_auc]
        readable: [inputs]
        paper: Tables 4 and 5
      - name: diagnosis_gains_table
        caption: >-
          The main network's score minus each other candidate's. A positive difference in ROC AUC or accuracy, and a
          negative one in log loss, favours the main network. The intervals are not adjusted for their number.
      - name: diagnosis_learning_figure
        caption: >-
          Learning curves with all inputs: one line for each outer fold's first network, until it stopped. Log loss
          leaves out the penalty. Test rows are scored afterwards and never steer training.
        paper: Figure 4
      - name: diagnosis_learning_without_history_figure
        caption: Learning curves without the history.
        paper: Figure 3
      - {name: diagnosis_learning_table, caption: Learning curves., workbook_only: true}
      - name: diagnosis_stopping_table
        caption: The epoch at which networks were kept, over all splits and bags.
        columns: [inputs, optimiser, networks, fewest_epochs, median_epochs, most_epochs]
        readable: [inputs]
  - section: Explanations
    text: >-
      SHAP values share out the saved network's probability of a case among its inputs. They describe the model, not
      causes. The worked examples are typical patients, not real ones.
    items:
      - name: diagnosis_shap_importance_figure
        caption: Mean absolute SHAP value of the leading inputs.
        paper: Figure 9
      - {name: diagnosis_shap_importance_table, caption: Mean absolute SHAP values., workbook_only: true}
      - {name: diagnosis_shap_summary_figure, caption: "Each row's SHAP values, coloured by the input's value."}
      - {name: diagnosis_shap_dependence_figure, caption: SHAP values against the leading inputs' values.}
      - name: diagnosis_shap_force_figure
        caption: What pushes the probability up and down, for a typical control and a typical case.
        paper: Figure 10
      - {name: diagnosis_shap_waterfall_figure, caption: "The same reasons, from the average prediction to this one."}
      - {name: diagnosis_shap_reasons_table, caption: SHAP values of the typical patients., workbook_only: true}
