# Volume and mean HU alone, on the scan's own voxels.
featureClass:
  shape: [VoxelVolume]
  firstorder: [Mean]
