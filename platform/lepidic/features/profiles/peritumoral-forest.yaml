# The nodule, the lung within 15 mm of it, and both, with textures by direction and offset.
setting:
  regions: [nodule, shell-15mm, nodule-and-shell-15mm]
  shellInLung: true
  resampledPixelSpacing: [1, 1, 1]  # so that an offset is the same length on every scanner
  angles: [0, 45, 90, 135]
  offsets: [1, 4, 7]
featureClass:
  shape:
  firstorder:
  glcm: [
    JointEnergy, JointEntropy, Correlation, HaralickCorrelation, Idm, Contrast, ClusterShade,
    ClusterProminence,
  ]
  glrlm: [
    ShortRunEmphasis, LongRunEmphasis, GrayLevelNonUniformity, RunLengthNonUniformity,
    LowGrayLevelRunEmphasis, HighGrayLevelRunEmphasis, ShortRunLowGrayLevelEmphasis,
    ShortRunHighGrayLevelEmphasis, LongRunLowGrayLevelEmphasis, LongRunHighGrayLevelEmphasis,
  ]
