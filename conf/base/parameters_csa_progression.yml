progression:
  forecast:
    coverage: 0.9  # of the prediction intervals
    forest:
      trees: 100
      depth: 5
      smallest_leaf: 5  # in patients
    mlp:
      units: [32]  # one width per hidden layer
      epochs: 70
      batch_size: 32
      learning_rate: 0.005  # Adam's
      l2: 8.0  # the weight of the squared weights, beside the summed squared errors
  analysis:
    alpha: 0.05  # for the letters
    adjustment: holm  # of pairwise p-values: holm or bonferroni
    important_change: {}  # by measure, negative for a fall, such as {FSS: -4}; the SSS has a published default
  intervals:
    resamples: 1000  # of patients, for the scores' 95% intervals
