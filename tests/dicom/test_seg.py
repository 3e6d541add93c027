from dataclasses import replace

import numpy as np
import pydicom
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydicom.sr.codedict import codes
from scipy.spatial.transform import Rotation

from lepidic.dicom.files import parse
from lepidic.dicom.loose import read_seg, read_series
from lepidic.dicom.seg import Seg
from lepidic.dicom.segments import Kind
from lepidic.errors import InputError
from lepidic.imaging import Grid
from lepidic.imaging.itk import read_volume, select
from lepidic.imaging.placement import place
from tests.scans import GRID, Scan, blob, noise, save


def masks(dataset, grid, folder):
    seg = Seg(parse(save(dataset, folder / "seg.dcm").read_bytes()))
    return [seg.mask(segment, grid).within(grid.box) for segment in seg.segments]


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.sampled_from(["BINARY", "FRACTIONAL", "LABELMAP"]), st.booleans())
def test_every_form_of_seg_gives_its_voxels_back(tmp_path_factory, seed, form, sparse):
    grid = replace(GRID, axes=Rotation.random(rng=seed).as_matrix()[::-1])
    first = blob() & (np.random.default_rng(seed).random(GRID.shape) < 0.6)
    first[4] = False
    second = blob((8, 12, 2), (1, 5, 4))
    dataset = Scan(grid=grid).seg(first, second, form=form, omit_empty_frames=sparse)
    assert np.array_equal(masks(dataset, grid, tmp_path_factory.mktemp("seg")), [first, second])


def test_thick_overlapping_slices_do_not_thicken_a_single_frame(tmp_path):
    drawn = blob(size=(1, 6, 9))
    dataset = Scan(tags={"SliceThickness": 7.5}).seg(drawn)
    dataset.SharedFunctionalGroupsSequence[0].PixelMeasuresSequence[0].pop(
        "SpacingBetweenSlices", 0
    )
    assert np.array_equal(masks(dataset, GRID, tmp_path), [drawn])


def test_a_seg_on_a_finer_grid_is_placed_by_position(tmp_path):
    shape, spacing = np.multiply(GRID.shape, 3), np.divide(GRID.spacing, 3)
    fine = Grid(shape, spacing.round(8), GRID.position([-1 / 3] * 3))
    drawn = np.kron(blob(), np.ones((3, 3, 3), bool))
    dataset = Scan(hu=noise(shape=fine.shape), grid=fine).seg(drawn)
    assert np.array_equal(masks(dataset, GRID, tmp_path), [blob()])


def test_a_seg_that_reaches_past_the_series_is_refused(tmp_path):
    with pytest.raises(InputError, match="does not lie on the image"):
        masks(Scan().seg(blob()), GRID.crop(np.s_[0:5, 0:23, 0:38]), tmp_path)


@pytest.mark.parametrize(
    ("folder", "seg", "labels"),
    [
        (
            "chest_ct/LIDC-IDRI-0001",
            "seg/nodule_01_annotation_0.dcm",
            "masks/nodule_01_annotation_0.nrrd",
        ),
        ("odd_dicom/seg_dcmqi_23x38x3", "seg/label.seg", "label.nrrd"),
        ("odd_dicom/seg_dcmqi_liver", "seg/liver.dcm", "liver_seg.nrrd"),
        ("odd_dicom/seg_dcmqi_liver", "seg_recoded/liver_expb.dcm", "liver_seg.nrrd"),
        ("odd_dicom/seg_dcmqi_liver", "seg_recoded/liver_j2k.dcm", "liver_seg.nrrd"),
    ],
)
def test_published_segs_equal_their_published_label_maps(data, folder, seg, labels):
    volume, images = read_series(data / folder / "ct")
    expected = place(select(read_volume(data / folder / labels)), volume.grid)
    assert read_seg(data / folder / seg, volume.grid, images, 1) == expected


@pytest.mark.parametrize(
    ("labels", "taken"),
    [
        (["Segment_1"], [True]),
        (["Left lung"], [False]),
        (["Lymph node"], [False]),
        (["Lung cancer", "Liver lesion", "Part-solid", "GGO part"], [True, False, True, False]),
        (["Lung nodule", "GTV-1", "Liver", "Segment_4", "pGGN"], [True, True, False, False, True]),
    ],
)
def test_which_segments_are_nodules(labels, taken):
    seg = Seg(Scan().seg(*[blob()] * len(labels), labels=labels, kind=codes.SCT.Tissue))
    assert [segment.is_taken(seg.segments) for segment in seg.segments] == taken


def test_a_retired_srt_code_says_nodule(data):
    dataset = pydicom.dcmread(data / "chest_ct/LIDC-IDRI-0001/seg/nodule_01_annotation_0.dcm")
    item = dataset.SegmentSequence[0]
    item.SegmentLabel = item.SegmentedPropertyTypeCodeSequence[0].CodeMeaning = "Rundherd"
    assert Seg(dataset).segments[0].kind is Kind.NODULE
