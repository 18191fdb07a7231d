progression:
  forecast:
    forest: {trees: 20}
    mlp: {epochs: 20}
  intervals: {resamples: 100}
