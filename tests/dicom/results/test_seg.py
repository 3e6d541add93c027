import copy

import pydicom
import pytest
from scipy.spatial.transform import Rotation

from lepidic.clinical.lobes import Lobe
from lepidic.dicom.results import build_seg
from lepidic.dicom.seg import Seg
from tests.dicom.results.scans import (
    AXIAL,
    blob,
    errors,
    finding,
    outline,
    scan,
    segments_by_dcmqi,
    voxels,
    write,
)

OBLIQUE = Rotation.from_euler("xyz", (17, -24, 33), degrees=True).as_matrix()[:2].ravel()
ORIENTATIONS = {
    "axial": AXIAL,
    "prone": (-1, 0, 0, 0, -1, 0),
    "mirrored": (-1, 0, 0, 0, 1, 0),
    "sagittal": (0, 1, 0, 0, 0, -1),
    "oblique": OBLIQUE,
    "rounded": OBLIQUE.round(3),
}
LAYOUTS = {
    "one slice": [((11, 18, 29), 1)],
    "far apart": [((9, 3, 5), 3), ((0, 11, 20), 2)],
    "overlapping": [((2, 3, 5), 3), ((3, 4, 7), 4), ((10, 0, 0), 1)],
}


@pytest.mark.parametrize("cosines", ORIENTATIONS.values(), ids=ORIENTATIONS)
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_dcmqi_finds_each_voxel_in_its_place(tool, tmp_path, cosines, layout):
    grid, slices = scan(cosines)
    masks = [blob(grid, *place) for place in layout]
    touched = {index: slices[index] for mask in masks for index in range(12)[mask.box[0]]}
    seg, _ = write(tmp_path, touched, [finding(outline(mask)) for mask in masks])
    assert errors(tool, seg) == []
    assert segments_by_dcmqi(tool, seg, grid) == [voxels(mask) for mask in masks]


def test_each_frame_refers_to_its_own_slice():
    grid, slices = scan()
    seg = build_seg(slices, [outline(blob(grid, (9, 3, 5))), outline(blob(grid))])
    by_uid = {header.SOPInstanceUID: header for header in slices.values()}
    assert len(seg.PerFrameFunctionalGroupsSequence) == 6
    for frame in seg.PerFrameFunctionalGroupsSequence:
        (source,) = frame.DerivationImageSequence[0].SourceImageSequence
        position = by_uid[source.ReferencedSOPInstanceUID].ImagePositionPatient
        assert frame.PlanePositionSequence[0].ImagePositionPatient == position


def test_lepidic_reads_back_what_it_wrote(tool, tmp_path):
    grid, slices = scan()
    drawn = outline(blob(grid), lobe=Lobe.LLL)
    computed = outline(blob(grid, (7, 9, 2)), "Nodule 2", algorithm="graph cut")
    path, _ = write(tmp_path, slices, [finding(drawn), finding(computed)])
    seg = Seg(pydicom.dcmread(path))
    assert errors(tool, path) == []
    for segment, written in zip(seg.segments, (drawn, computed), strict=True):
        assert segment.is_taken(seg.segments)
        assert (segment.tracking_id, segment.tracking_uid) == (written.name, written.tracking_uid)
        assert segment.algorithm == written.algorithm
        assert voxels(seg.mask(segment, grid)) == voxels(written.mask)


def test_input_is_unchanged_and_uids_are_fresh(tmp_path):
    grid, slices = scan()
    findings = [finding(outline(blob(grid)))]
    before = copy.deepcopy(slices)
    written = [
        pydicom.dcmread(path) for _ in range(2) for path in write(tmp_path, slices, findings)
    ]
    assert slices == before
    assert len({each.SOPInstanceUID for each in written}) == 4
    assert len({each.SeriesInstanceUID for each in written}) == 4
