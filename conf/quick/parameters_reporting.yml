report:
  intervals:
    resamples: 100
