import dataclasses
import math

import highdicom as hd
import numpy as np
import pydicom
import pytest

from lepidic import RESEARCH_USE
from lepidic.clinical.lobes import Lobe
from lepidic.clinical.nodule_types import NoduleType
from lepidic.dicom.results import build_seg, build_sr
from lepidic.dicom.results.concepts import NODULE_TYPES
from lepidic.dicom.results.ibsi import IBSI_CODES
from lepidic.dicom.results.quantities import feature_quantity
from tests.dicom.results.scans import (
    PREDICTION,
    blob,
    errors,
    finding,
    groups_by_dcmqi,
    outline,
    probabilities,
    run,
    scan,
    write,
)

FEATURES = {
    "original_glcm_Contrast": np.float32(2.5),
    "original_firstorder_TotalEnergy": 1.23456789e12,
    "wavelet-LLH_firstorder_Mean": -3e-9,
    "original_glcm_MCC": math.nan,
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    grid, slices = scan()
    findings = [
        finding(outline(blob(grid), lobe=Lobe.RUL), FEATURES),
        finding(outline(blob(grid, (8, 9, 2)), "Nodule 2"), prediction=None),
    ]
    return findings, *write(tmp_path_factory.mktemp("sr"), slices, findings, "Synthetic data")


def test_dcmqi_reads_a_group_for_each_segment(tool, report):
    findings, seg, sr = report
    assert errors(tool, sr) == []
    groups = groups_by_dcmqi(tool, sr)
    assert [group["ReferencedSegment"] for group in groups] == [1, 2]
    for group, written in zip(groups, findings, strict=True):
        assert group["TrackingUniqueIdentifier"] == written.outline.tracking_uid
        assert group["segmentationSOPInstanceUID"] == pydicom.dcmread(seg).SOPInstanceUID
        assert group["timePoint"] == "2024-03-01"
    assert probabilities(groups[0]) == pytest.approx(PREDICTION.probabilities, abs=1e-6)
    assert probabilities(groups[1]) == {}


def test_numbers_have_their_codes_and_units_and_nan_is_left_out(tool, report):
    found = {
        item["quantity"]["CodeMeaning"]: (float(item["value"]), item["units"]["CodeValue"])
        for item in groups_by_dcmqi(tool, report[2])[0]["measurementItems"]
        if item["quantity"]["CodeMeaning"] not in {"Probability", "Time Point Order"}
    }
    assert found == {
        "Long axis": (14.25, "mm"),
        "Short axis": (9.75, "mm"),
        "Mean of long and short axis": (12, "mm"),
        "Volume": (812.346, "mm3"),
        "Mean Attenuation Coefficient": (-612.5, "[hnsf'U]"),
        "Mean attenuation of largest section": (-598, "[hnsf'U]"),
        "Mass": (314.8, "mg"),
        "Volume of solid part": (40.5, "mm3"),
        "Long axis of solid part": (4.75, "mm"),
        "Consolidation-to-tumour ratio": (0.333333, "1"),
        "Contrast of GLCM": (2.5, "1"),
        "original_firstorder_TotalEnergy": (1.23457e12, "[hnsf'U]2.mm3"),
        "wavelet-LLH_firstorder_Mean": (-3e-9, "[arb'U]"),
    }


def test_highdicom_reads_every_digit(report):
    group = hd.sr.srread(report[2]).content.get_volumetric_roi_measurement_groups()[0]
    values = {each.name.value: each.value for each in group.get_measurements()}
    assert values["118565006"] == 812.3456789


def test_a_radiologist_is_told_what_it_is(tool, report):
    status, dump = run(tool("dsrdump"), "+Pl", report[2])
    assert status == 0
    assert not [line for line in dump.splitlines() if line.startswith("E:")]
    for words in (
        "Synthetic data: Lepidic report, research use only",
        '"Comment")="Synthetic data"',
        RESEARCH_USE,
        "UNVERIFIED",
        "Upper lobe of lung",
        '"Right"',
        '"Computed nodule type")=(RID50152,RADLEX,"part-solid pulmonary nodule")',
        '"Predicted class")=(MIA,99LEPIDIC,"MIA")',
        '"Algorithm Name")="subtype-1"',
        *PREDICTION.flags,
        PREDICTION.trained_on,
    ):
        assert words in dump
    declared = pydicom.dcmread(report[2]).CodingSchemeIdentificationSequence
    assert [scheme.CodingSchemeDesignator for scheme in declared] == ["99LEPIDIC"]


@pytest.mark.parametrize("names", [("AAH/AIS", "MIA/IAC"), ("0", "1"), ("浸润性", "Злокач.")])
def test_any_class_comes_back_by_name(tool, tmp_path, names):
    grid, slices = scan()
    expected = dict(zip(names, (0.25, 0.75), strict=True))
    prediction = dataclasses.replace(PREDICTION, probabilities=expected, predicted=names[1])
    _, sr = write(tmp_path, slices, [finding(outline(blob(grid)), prediction=prediction)])
    assert errors(tool, sr) == []
    assert probabilities(groups_by_dcmqi(tool, sr)[0]) == expected


@pytest.mark.parametrize("text", ["a\\b\n\x00\x1b\udc80", "结节\\" * 4000, " "], ids=range(3))
def test_users_text_breaks_nothing(tool, tmp_path, text):
    grid, slices = scan()
    prediction = dataclasses.replace(
        PREDICTION,
        **dict.fromkeys(("model", "version", "target", "predicted", "trained_on"), text),
        probabilities={text: 0.25, text + "2": 0.75},
        flags=(text,),
    )
    odd = finding(outline(blob(grid), text, algorithm=text), {text: 1.0}, prediction)
    seg, sr = write(tmp_path, slices, [odd], note=text)
    assert errors(tool, seg) == errors(tool, sr) == []
    assert list(probabilities(groups_by_dcmqi(tool, sr)[0]).values()) == [0.25, 0.75]
    assert pydicom.dcmread(sr).SeriesDescription.endswith("research use only")


def test_findings_must_match_the_segments():
    grid, slices = scan()
    outlines = [outline(blob(grid)), outline(blob(grid, (8, 9, 2)))]
    swapped = [finding(each) for each in reversed(outlines)]
    with pytest.raises(ValueError, match="same order"):
        build_sr(slices, build_seg(slices, outlines), swapped, time_point="1")


@pytest.mark.parametrize(
    ("name", "scheme", "unit"),
    [
        ("original_shape_MeshVolume", "IBSI", "mm3"),
        ("original_shape_SurfaceArea", "IBSI", "mm2"),
        ("original_shape_SurfaceVolumeRatio", "IBSI", "/mm"),
        ("original_shape_Sphericity", "IBSI", "1"),
        ("original_shape_MajorAxisLength", "99LEPIDIC", "mm"),
        ("original_shape_Maximum2DDiameterRow", "99LEPIDIC", "mm"),
        ("original_shape2D_PixelSurface", "99LEPIDIC", "mm2"),
        ("original_firstorder_90Percentile", "99LEPIDIC", "[hnsf'U]"),
        ("original_firstorder_Variance", "99LEPIDIC", "[hnsf'U]2"),
        ("original_firstorder_Kurtosis", "99LEPIDIC", "1"),
        ("original_glszm_ZoneEntropy", "IBSI", "bit"),
        ("log-sigma-1-0-mm-3D_glcm_Contrast", "99LEPIDIC", "1"),
        ("square_firstorder_Mean", "99LEPIDIC", "[arb'U]"),
        ("shell-15mm_original_firstorder_Mean", "99LEPIDIC", "[hnsf'U]"),
        ("shell-2-5mm_wavelet-LLH_firstorder_Mean", "99LEPIDIC", "[arb'U]"),
        ("nodule-and-shell-15mm_original_shape_MeshVolume", "99LEPIDIC", "mm3"),
        ("largest-slice_original_glcm_Contrast", "99LEPIDIC", "1"),
        ("solid-part_original_firstorder_Variance", "99LEPIDIC", "[hnsf'U]2"),
        ("original_glcm-angle45-offset4_Contrast", "99LEPIDIC", "1"),
        ("original_glrlm-angle0-offset1_RunEntropy", "99LEPIDIC", "bit"),
        ("original_shape_VoxelVolumeMl", "99LEPIDIC", "mL"),
        ("original_firstorder_VoxelCount", "99LEPIDIC", "1"),
        ("original_firstorder_GrayLevels", "99LEPIDIC", "1"),
        ("original_extruded_Volume", "99LEPIDIC", "[hnsf'U].mm3"),
        ("original_extruded_SurfaceArea", "99LEPIDIC", "[arb'U]"),
        ("original_extruded_SurfaceVolumeRatio", "99LEPIDIC", "[arb'U]"),
        ("original_renyi_InformationDimension", "99LEPIDIC", "1"),
        ("clinical_solid_diameter_mm", "99LEPIDIC", "mm"),
        ("clinical_nodule_type", "99LEPIDIC", "1"),
        ("mean_hu", "99LEPIDIC", "[hnsf'U]"),
    ],
)
def test_feature_codes_and_units(name, scheme, unit):
    concept, found = feature_quantity(name)
    assert (concept.scheme_designator, found.value) == (scheme, unit)


def test_no_two_features_share_an_ibsi_code():
    assert len({code.value for code in IBSI_CODES.values()}) == len(IBSI_CODES)


def test_the_code_for_a_solid_nodule_is_the_one_in_a_published_report(data):
    (path,) = (data / "chest_ct" / "LIDC-IDRI-0001" / "sr").iterdir()
    published = {
        (item.value[0].CodeValue, item.value[0].CodeMeaning)
        for item in pydicom.dcmread(path).iterall()
        if item.keyword == "ConceptCodeSequence"
    }
    solid = NODULE_TYPES[NoduleType.SOLID]
    assert (solid.value, solid.meaning) in published
