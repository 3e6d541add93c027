description: Logistic regression on log volume and mean HU. Every report compares with it.
features: [original_shape_VoxelVolume, original_firstorder_Mean]
profile: baseline
steps:
  - step: log
    features: [original_shape_VoxelVolume]
  - step: scale
classifier:
  model: logistic
  C: [100]  # next to no penalty, but the fit still ends where the classes do not overlap
