severity:
  stack:
    xgboost: {n_estimators: 20}
    random_forest: {n_estimators: 10}
    lightgbm: {n_estimators: 20}
    catboost: {n_estimators: 20}
  learning_curve:
    shares: [0.5]
    folds: 1
