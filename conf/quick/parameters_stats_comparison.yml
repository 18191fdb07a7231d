severity:
  audit: {repeats: 1}
