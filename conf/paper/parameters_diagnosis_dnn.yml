# Table 3 of the diagnosis paper. It gives no layer widths or learning rates, so those stay as in base.
diagnosis:
  network:
    l2: 0.1
    epochs: 10
    bags: 0
    xla: false  # too few batches to repay compiling
