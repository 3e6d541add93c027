# 0.5 mm voxels: the original image, four pointwise filters and the 8 wavelet bands.
setting:
  resampledPixelSpacing: [0.5, 0.5, 0.5]
  interpolator: sitkBSpline
  padDistance: 10  # with less, the wavelet of a 5 mm slice wraps round into the nodule
imageType:
  Original: {}
  Exponential: {}
  Square: {}
  SquareRoot: {}
  Logarithm: {}
  Wavelet: {}
