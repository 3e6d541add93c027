"""Tell the lung around a nodule from chest wall, mediastinum and diaphragm."""

from collections.abc import Sequence

from lepidic.features.morphology import Voxels, connected, near

AERATED_HU = -400  # about halfway from lung to soft tissue, so the border lies on the pleura
VESSEL_RADIUS_MM = 4.0  # what is thicker than 8 mm is the hilum, or no part of the lung
CONTEXT_MM = 2 * VESSEL_RADIUS_MM
"""How far around a voxel `lung` looks."""


def lung(aerated: Voxels, nodule: Voxels, spacing: Sequence[float]) -> Voxels:
    """The nodule and the air that is joined to it, with every gap closed that a vessel can fill.

    Gas in the bowel and air outside the body are not joined to it. An outline may run inside a
    dense rim, so air counts as joined from a little way off.
    """
    air = connected(aerated, near(nodule, spacing, VESSEL_RADIUS_MM)) | nodule
    deep_in_tissue = ~near(air, spacing, VESSEL_RADIUS_MM)
    return ~near(deep_in_tissue, spacing, VESSEL_RADIUS_MM)
