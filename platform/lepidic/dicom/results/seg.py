"""Write outlines as a binary DICOM SEG on the CT's own grid."""

import itertools
from collections.abc import Mapping, Sequence

import highdicom as hd
import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset
from pydicom.sr.codedict import codes

from lepidic import RESEARCH_USE
from lepidic.dicom.results import concepts
from lepidic.dicom.results.findings import Outline
from lepidic.dicom.results.headers import new_series, source_images
from lepidic.dicom.results.strings import free_text, long_string, one_line
from lepidic.imaging import Mask

SERIES_NUMBER = 9001  # after the scanner's own series
COLOURS = ((230, 159, 0), (86, 180, 233), (0, 158, 115), (240, 228, 66), (204, 121, 167))


def build_seg(
    slices: Mapping[int, Dataset], outlines: Sequence[Outline], *, note: str = ""
) -> Dataset:
    """Segment n is `outlines[n - 1]`. `slices` has the header of each slice that they touch."""
    masks = [outline.mask for outline in outlines]
    sources = source_images(slices, masks)
    seg = hd.seg.Segmentation(
        source_images=list(sources.values()),
        pixel_array=_planes(masks, list(sources)),
        segmentation_type="BINARY",
        segment_descriptions=[_describe(*numbered) for numbered in enumerate(outlines, 1)],
        content_label="NODULES",
        content_description="Lung nodules. For research use only.",
        **new_series("outlines", SERIES_NUMBER, note),
    )
    seg.BodyPartExamined = "CHEST"
    seg.ImageComments = one_line(f"{RESEARCH_USE} {note[:1000]}")
    return seg


def _planes(masks: Sequence[Mask], indices: Sequence[int]) -> NDArray[np.uint8]:
    """A label map, unless masks overlap: a channel for each costs highdicom ten times as much."""
    overlap = any(a.shared_voxels(b) for a, b in itertools.combinations(masks, 2))
    shape = len(indices), *masks[0].grid.shape[1:]
    planes = np.zeros((len(masks) if overlap else 1, *shape), np.min_scalar_type(len(masks)))
    for channel, mask in enumerate(masks):
        target, label = (planes[channel], 1) if overlap else (planes[0], channel + 1)
        for index, plane in enumerate(mask.array, mask.box[0].start):
            if plane.any():
                target[indices.index(index), *mask.box[1:]][plane] = label
    return np.moveaxis(planes, 0, -1) if overlap else planes[0]


def _describe(number: int, outline: Outline) -> hd.seg.SegmentDescription:
    description = hd.seg.SegmentDescription(
        segment_number=number,
        segment_label=long_string(outline.name),
        segmented_property_category=codes.SCT.MorphologicallyAbnormalStructure,
        segmented_property_type=codes.SCT.Nodule,
        algorithm_type="MANUAL",
        tracking_uid=outline.tracking_uid,
        tracking_id=free_text(outline.name),
        anatomic_regions=[codes.SCT.Lung],
        display_color=hd.color.CIELabColor.from_rgb(*COLOURS[(number - 1) % len(COLOURS)]),
    )
    if outline.algorithm is not None:
        # Set here, since highdicom would also want a family and a version, which are not known.
        description.SegmentAlgorithmType = "AUTOMATIC"
        description.SegmentAlgorithmName = long_string(outline.algorithm)
    if outline.lobe:
        side = hd.sr.CodedConcept.from_code(concepts.side(outline.lobe))
        description.AnatomicRegionSequence[0].AnatomicRegionModifierSequence = [side]
    return description
