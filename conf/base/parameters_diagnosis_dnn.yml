diagnosis:
  preparation:  # fitted on each split's training rows
    scaling: z_score  # or min_max
    mice_rounds: 5  # of chained equations; 0 fills gaps with the mean
    mice_predictors: 15  # the most correlated columns that impute each column
  network:
    widths: [64, 32, 16, 8]  # of the hidden ReLU layers
    l2: 0.01
    dropout: 0.1
    optimiser: adam  # of the saved model: sgd, adagrad or adam
    learning_rates: {sgd: 0.1, adagrad: 0.1, adam: 0.003}
    batch_size: 32
    epochs: 50  # at most
    bags: 10  # networks to average, each on a bootstrap sample of patients; 0 for one network on all rows
    bag_rows: 20000  # where bags times rows would pass this there are fewer bags, down to two
    patience: 6  # epochs without gain on a bag's left-out patients before it stops; 0 never stops early
    xla: true  # compile the training loop: slower to start, faster per batch
  comparison:
    optimisers: [sgd, adagrad, adam]  # each with and without history
    history_groups: [history]  # groups of inputs, as the dictionary names them
    test_groups: [ultrasound, nerve conduction]  # the tests that define the diagnosis
    csa_cut_offs: [9, 11]  # mm²; above it is a case
    cts6:  # numbness, night numbness, thenar weakness, Phalen, two-point discrimination, Tinel
      points: [3.5, 4, 5, 5, 4.5, 4]
      logits: [1.03, 1.16, 1.44, 1.44, 1.30, 1.16]
      intercept: -2.14
    cts6_cut_off: 12  # this many points or more is a case
  shap:
    hands: 200  # explained for the global figures
    predictions: 1000000  # a table whose hands cost more has fewer explained
