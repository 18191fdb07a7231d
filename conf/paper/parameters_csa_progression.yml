# Table 6 of the diagnosis paper. For what it leaves unsaid: scikit-learn's defaults, and Bonferroni's adjustment.
progression:
  forecast:
    forest: {smallest_leaf: 1}
    mlp: {units: [100], learning_rate: 0.001, l2: 0}
  analysis: {adjustment: bonferroni}
