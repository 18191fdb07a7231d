# The published recipe with the settings of the paper's Table 7, split before it is oversampled.
severity:
  stack:
    members: [xgboost, random_forest, lightgbm, catboost, one_vs_rest]
    calibration: isotonic
    xgboost:
      {engineered: true, patience: 0, learning_rate: 0.0496, n_estimators: 450, max_depth: 8, subsample: 0.765,
       colsample: 0.543, min_child_weight: 1}
    random_forest:
      {engineered: true, n_estimators: 550, inner_estimators: 550, max_depth: 26, min_samples_leaf: 1, max_features: log2}
    lightgbm:
      {engineered: true, patience: 0, learning_rate: 0.0798, n_estimators: 500, num_leaves: 40, max_depth: 6,
       subsample: 0.6005, colsample: 1, l2: 0, min_child_samples: 20, extra_trees: false}
    catboost: {engineered: true, patience: 0, learning_rate: 0.0707, n_estimators: 450, max_depth: 7, colsample: 1}
    meta:
      learner: lightgbm
      passthrough: true
      keep: 0.75
      lightgbm:
        {patience: 0, learning_rate: 0.00394, n_estimators: 600, num_leaves: 70, max_depth: 9, subsample: 0.782,
         colsample: 1, l2: 0, min_child_samples: 20, extra_trees: false}
  learning_curve:
    shares: [0.2, 0.5]
    folds: 1
