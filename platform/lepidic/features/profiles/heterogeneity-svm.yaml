# The 63 metrics of HeterogeneityCAD, by their sound definitions, at the scan's own spacing.
setting:
  binWidth: 25
featureClass:
  firstorder: [
    VoxelCount, GrayLevels, Energy, Entropy, Minimum, Maximum, Mean, Median, Range,
    MeanAbsoluteDeviation, RootMeanSquared, StandardDeviation, Skewness, Kurtosis, Variance,
    Uniformity,
  ]
  shape: [
    VoxelVolume, VoxelVolumeMl, SurfaceArea, SurfaceVolumeRatio, Compactness1, Compactness2,
    Maximum3DDiameter, SphericalDisproportion, Sphericity,
  ]
  glcm: [
    Autocorrelation, ClusterProminence, ClusterShade, ClusterTendency, Contrast, Correlation,
    DifferenceEntropy, Dissimilarity, JointEnergy, JointEntropy, Homogeneity1, Homogeneity2, Imc1,
    Idmn, Idn, InverseVariance, MaximumProbability, SumAverage, SumEntropy, SumVariance, SumSquares,
  ]
  glrlm: [
    ShortRunEmphasis, LongRunEmphasis, GrayLevelNonUniformity, RunLengthNonUniformity,
    RunPercentage, LowGrayLevelRunEmphasis, HighGrayLevelRunEmphasis, ShortRunLowGrayLevelEmphasis,
    ShortRunHighGrayLevelEmphasis, LongRunLowGrayLevelEmphasis, LongRunHighGrayLevelEmphasis,
  ]
  extruded:
  renyi:
