severity:
  simulated_patients: 150
diagnosis:
  simulated_patients: 100
progression:
  simulated_patients: 45
