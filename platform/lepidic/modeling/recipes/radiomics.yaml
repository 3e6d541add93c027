description: Ridge logistic regression on the 20 most telling of the 107 original features.
profile: original
steps:
  - step: impute
  - step: log  # sizes and texture counts span orders of magnitude
    features: ["*_shape_*", "*_gl*", "*_ngtdm_*", "*Energy", "*Variance", "*Kurtosis"]
  - step: scale
  - step: prune
    correlation: 0.95
  - step: anova
    keep: 20
classifier:
  model: logistic
  C: [0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10]
