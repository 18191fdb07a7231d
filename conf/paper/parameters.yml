severity:
  splits: {repeats: 1}  # each fit is costly here
