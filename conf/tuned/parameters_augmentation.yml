severity:
  sampler: adasyn
