# The size of each simulated cohort, which stands in when <study>.file is null. These are the papers' sizes.
severity:
  simulated_patients: 772  # 1037 hands
diagnosis:
  simulated_patients: 160
progression:
  simulated_patients: 80
