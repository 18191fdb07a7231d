# The published recipe, with the paper's search repeated inside each split.
severity:
  stack:
    members: [xgboost, random_forest, lightgbm, catboost, one_vs_rest]
    calibration: isotonic
    xgboost: {engineered: true, n_estimators: 600}
    random_forest: {engineered: true, n_estimators: 550, inner_estimators: 150}
    lightgbm: {engineered: true, n_estimators: 600}
    catboost: {engineered: true, n_estimators: 600}
    meta:
      passthrough: true
      keep: 0.75
      random_forest: {n_estimators: 300}
      xgboost: {n_estimators: 600}
      lightgbm: {n_estimators: 600}
    search:
      trials: 250
      meta_trials: 500
