report:  # changing these refits no model
  intervals:
    resamples: 1000  # of patients, behind every 95% interval of a score
  subgroups:
    severity: null  # any columns of the file, such as [Sex, Site]; null is sex, age and diabetes, where present
    diagnosis: null
    smallest: 20  # a group with fewer patients is neither scored nor named
  comparator:
    severity: null  # the one input that decision curves set against the model; null is CSA, where present
    diagnosis: null
  instability:
    refits: 10  # on resamples of the patients; 0 for none
