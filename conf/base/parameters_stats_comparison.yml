severity:
  audit:
    repeats: 10  # random splits under each protocol of the leakage audit
