severity:
  shap:
    hands: 200  # a random sample, for the importance, summary and dependence figures
    predictions: 1000000  # fewer hands are explained if they would need more; one of 11 inputs needs about 3,000
  explain:
    held_out_hands: 600  # at most, for permutation importance, the maps and the meta-learner's view
    agreement_hands: 50  # of those, for comparing SHAP with LIME
    lime_samples: 5000
    permutations: 10  # shuffles of each column
    resamples: 1000  # of patients, for 95% intervals
