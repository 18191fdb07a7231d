# docs/severity.md explains these defaults. In each learner, `engineered: true` adds the derived features to the inputs.
severity:
  stack:
    # What the meta-learner may use; one_vs_rest is also available. Regression and the paper's four learners
    # are fitted and scored whether or not they are listed.
    members: [regression, spline, xgboost, random_forest, lightgbm, catboost]
    calibration: auto  # none, sigmoid or isotonic; auto is sigmoid under a sampler, and otherwise none

    regression:  # also the baseline
      engineered: false
      penalty: null  # null: chosen on the inner folds
      ordinal: 1  # how much harder than a steady trend over the grades the rest is penalised
      bend: 0  # the scale of the spline terms
    spline: {engineered: false, penalty: null, ordinal: 30, bend: 0.3}
    xgboost:
      engineered: false
      n_estimators: 400  # at most
      patience: 12  # rounds without gain on an inner fold before stopping; 0 runs them all
      learning_rate: 0.2
      max_depth: 4
      subsample: 1  # share of rows per tree
      colsample: 0.5  # share of columns per tree
      l2: 1
      max_bin: 255
      min_child_weight: 0.1
    random_forest:
      engineered: false
      n_estimators: 60
      inner_estimators: 30  # at most this many in the fits on inner folds
      max_depth: 16
      min_samples_leaf: 3
      max_features: 0.3  # a share, sqrt or log2
    lightgbm:
      engineered: false
      n_estimators: 400
      patience: 12
      learning_rate: 0.15
      max_depth: 8
      subsample: 1
      colsample: 0.5
      l2: 1
      max_bin: 255
      num_leaves: 6
      min_child_samples: 10
      extra_trees: true  # random thresholds, which give smoother probabilities
    catboost:
      engineered: true
      n_estimators: 150
      patience: 12
      learning_rate: 0.2
      max_depth: 4
      subsample: 1
      colsample: 0.15
      l2: 3
      max_bin: 32

    meta:
      learner: blend  # or regression, random_forest, xgboost, lightgbm
      passthrough: false  # the features join the members' probabilities; the blend ignores them
      keep: 1  # the share of meta-features that recursive elimination keeps; the blend ignores it
      blend: {shrinkage: 10}  # the pull of the weights towards being equal
      regression: {penalty: null, ordinal: 1, bend: 0}
      random_forest:
        {n_estimators: 60, inner_estimators: 30, max_depth: 16, min_samples_leaf: 10, max_features: 0.3}
      xgboost:
        {n_estimators: 400, patience: 12, learning_rate: 0.2, max_depth: 2, subsample: 1,
         colsample: 0.5, l2: 1, max_bin: 255, min_child_weight: 0.1}
      lightgbm:
        {n_estimators: 400, patience: 12, learning_rate: 0.15, max_depth: 8, subsample: 1,
         colsample: 0.5, l2: 1, max_bin: 255, num_leaves: 6, min_child_samples: 10, extra_trees: true}

    search:  # Optuna, inside each split
      trials: 0  # for each of the paper's four learners
      meta_trials: 0  # for the meta-learner and its settings

  learning_curve:
    shares: [0.2, 0.4, 0.7]  # of the training patients
    folds: 2  # how many outer folds to average over
