diagnosis:
  network: {epochs: 8, bags: 2, xla: false}
  comparison: {optimisers: [adam]}
  shap: {hands: 12}
