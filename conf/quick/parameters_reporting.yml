report:
  intervals:
    resamples: 100
  instability:
    refits: 2
