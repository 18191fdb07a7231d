# Fits, trials and bootstraps go to the Dask scheduler at cluster.address. Patients' rows travel to its workers.
cluster:
  enabled: true
