severity:
  audit:
    repeats: 5  # random splits under each protocol of the leakage audit
