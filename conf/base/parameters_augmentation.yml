severity:
  sampler: none  # none, class_weights, smote, adasyn or mixup; applied to each training set on its own
