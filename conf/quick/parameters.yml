# A smoke run: every step, on small budgets. Its figures are not for publication.
severity:
  splits: {folds: 3, repeats: 1, inner_folds: 3}
diagnosis:
  splits: {folds: 3, inner_folds: 3}
progression:
  splits: {folds: 3, inner_folds: 3}
