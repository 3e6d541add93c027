# The default. IBSI's conventions, and nothing far from the nodule has a say in its values.
setting:
  convention: ibsi
  resampledPixelSpacing: [1, 1, 1]
  interpolator: sitkBSpline
  alignment: region
  resegmentRange: [-1024]
imageType:
  Original: {binWidth: 25}
  LoG: {sigma: [1.0, 2.0, 3.0], binCount: 32}
  Wavelet: {binCount: 32}
featureClass:
  shape:
  firstorder:
  glcm:
  gldm:
  glrlm:
  glszm:
  ngtdm:
  clinical:
