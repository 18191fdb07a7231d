severity:
  shap:
    hands: 20
  explain:
    held_out_hands: 100
    agreement_hands: 10
    lime_samples: 1000
    permutations: 2
    resamples: 100
