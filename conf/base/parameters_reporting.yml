report:
  intervals:
    resamples: 1000  # of patients, behind every 95% interval of a score
