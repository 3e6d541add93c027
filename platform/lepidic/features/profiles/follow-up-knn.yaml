# The largest axial slice: 2-D shape, and 86 features on each of 12 images.
setting:
  regions: [largest-slice]
  force2D: true
  preCrop: true
  padDistance: 15  # room for the widest LoG, on pixels and slices down to 0.2 mm
imageType:
  Original: {}
  LoG: {sigma: [1.0, 2.0, 3.0, 4.0, 5.0]}
  Wavelet: {waveletAxes: 1}
  Square: {}
  SquareRoot: {}
  Logarithm: {}
  Exponential: {}
featureClass:
  shape2D:
  firstorder:
  glcm: [
    Autocorrelation, ClusterProminence, ClusterShade, ClusterTendency, Contrast, Correlation,
    DifferenceAverage, DifferenceEntropy, DifferenceVariance, Id, Idm, Idmn, Idn, Imc1, Imc2,
    InverseVariance, JointAverage, JointEnergy, JointEntropy, MaximumProbability, SumEntropy,
    SumSquares,
  ]
  glrlm:
  glszm:
  gldm:
