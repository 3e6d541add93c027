# What a radiologist reads: diameters, volume, density, mass, the solid part and the nodule's type.
setting:
  solidThreshold: -300
featureClass:
  clinical:
