# pyradiomics' 107 features of the unfiltered image, at its default settings.
imageType:
  Original: {}
