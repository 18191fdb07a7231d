# Change a setting for one run with --params, or for good in conf/local/parameters.yml.

output_dir: data  # everything that a run writes goes below it
seed: 0
jobs: null  # worker processes; null is one per core, memory allowing. It changes no figure.

severity:
  file: null  # your table, one row per hand; null is a simulated cohort
  dictionary: null  # a YAML file that says what the columns mean; null is the built-in one
  sheet: null  # of a workbook
  splits:  # always by patient
    folds: 5  # outer cross-validation
    repeats: 2  # one pass over the folds moves the scores with the seed
    inner_folds: 5  # within each training set
    holdout: 0.294  # the share in a single test set beside the folds, as in the paper; 0 for none

diagnosis:
  file: null
  dictionary: null
  sheet: null
  splits:
    folds: 5
    repeats: 1
    inner_folds: 5
    holdout: 0.294

progression:
  file: null
  dictionary: null
  sheet: null
  splits:
    folds: 5
    repeats: 1
    inner_folds: 5
    holdout: 0

cluster:
  enabled: false  # --env cluster turns it on
  address: tcp://127.0.0.1:8786  # of a Dask scheduler
  wait_seconds: 30  # for the scheduler, and for a first worker
  storage: null  # an Optuna database URL that every worker can reach, for tuning
