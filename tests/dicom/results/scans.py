"""Scans, outlines and findings to write, and outside programs to read them back."""

import json
import subprocess

import numpy as np
import pydicom
import SimpleITK as sitk
from pydicom import Dataset, uid

from lepidic.clinical.nodule_types import NoduleType
from lepidic.dicom.results import Finding, Outline, Prediction, build_seg, build_sr
from lepidic.features.measures import Measures
from lepidic.imaging import Grid, Mask
from lepidic.imaging.itk import from_sitk

AXIAL = (1, 0, 0, 0, 1, 0)
MEASURES = Measures(
    long_axis_mm=14.25,
    short_axis_mm=9.75,
    mean_diameter_mm=12.0,
    volume_mm3=812.3456789,
    mean_hu=-612.5,
    largest_section_mean_hu=-598.0,
    mass_mg=314.8,
    solid_volume_mm3=40.5,
    solid_diameter_mm=4.75,
    consolidation_ratio=1 / 3,
    nodule_type=NoduleType.PART_SOLID,
)
PREDICTION = Prediction(
    model="subtype-1",
    version="3",
    target="subtype",
    probabilities={"AAH": 0.03125, "AIS": 0.2187511, "MIA": 0.6249989, "IAC": 0.125},
    predicted="MIA",
    flags=("Its slices are thicker than any that the model was trained on.",),
    trained_on="Trained on 248 resected subsolid nodules.",
)


def scan(cosines=AXIAL, shape=(12, 23, 37)):
    """Headers with only what a CT cannot do without. 23 x 37 pixels end inside a byte."""
    along_row, down_column = (v / np.linalg.norm(v) for v in np.reshape(cosines, (2, 3)))
    axes = np.cross(along_row, down_column), down_column, along_row
    grid = Grid(shape, (2.5, 0.7, 0.9), (-31.5, 12.25, -140.0), axes)
    study, series, frame = (uid.generate_uid() for _ in range(3))
    slices = {index: Dataset() for index in range(shape[0])}
    for index, header in slices.items():
        header.PatientID = "P-17"
        header.SOPInstanceUID = uid.generate_uid()
        header.StudyInstanceUID, header.SeriesInstanceUID = study, series
        header.FrameOfReferenceUID = frame
        header.ImagePositionPatient = grid.position((index, 0, 0)).round(6).tolist()
    return grid, slices


def blob(grid, start=(2, 3, 5), slices=3):
    """Off centre, and the same under no flip or swap."""
    array = np.tril(np.ones((slices, 5, 8), bool), 2)
    array[0, 3:] = False
    return Mask.from_array(array, grid, start)


def outline(mask, name="Nodule 1", **more):
    return Outline(name, uid.generate_uid(), mask, **more)


def finding(of, features=None, prediction=PREDICTION):
    return Finding(of, MEASURES, features or {}, prediction)


def write(folder, slices, findings, note=""):
    seg, sr = folder / "seg.dcm", folder / "sr.dcm"
    outlines = [each.outline for each in findings]
    build_seg(slices, outlines, note=note).save_as(seg, enforce_file_format=True)
    report = build_sr(
        slices,
        pydicom.dcmread(seg),
        findings,
        time_point="2024-03-01",
        time_point_order=2,
        note=note,
    )
    report.save_as(sr, enforce_file_format=True)
    return seg, sr


def run(*command):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    return done.returncode, done.stdout + done.stderr


def errors(tool, path):
    status, output = run(tool("dciodvfy"), path)
    found = [line for line in output.splitlines() if "Error" in line or "Abort" in line]
    return found or ([output] if status else [])


def positions(mask):
    return mask.grid.position(np.argwhere(mask.array) + mask.start)


def segments_by_dcmqi(tool, seg, grid):
    """The indices on `grid` of each segment's voxels, found from where dcmqi says that they lie."""
    folder = seg.parent / "dcmqi"
    folder.mkdir()
    status, output = run(
        tool("segimage2itkimage"), "--inputDICOM", seg, "--outputDirectory", folder, "-t", "nrrd"
    )
    assert status == 0, output
    found = {}
    groups = json.loads((folder / "meta.json").read_text(errors="replace"))["segmentAttributes"]
    for path, group in zip(sorted(folder.glob("*.nrrd")), groups, strict=True):
        labels = from_sitk(sitk.ReadImage(path))
        for number in (segment["labelID"] for segment in group):
            indices = grid.index(positions(Mask.from_array(labels.array == number, labels.grid)))
            assert np.abs(indices - indices.round()).max() < 0.02
            found[number] = sorted(indices.round().astype(int).tolist())
    return [found[number] for number in sorted(found)]


def voxels(mask):
    return (np.argwhere(mask.array) + mask.start).tolist()


def groups_by_dcmqi(tool, sr):
    target = sr.with_suffix(".json")
    status, output = run(tool("tid1500reader"), "--inputDICOM", sr, "--outputMetadata", target)
    assert status == 0, output
    return json.loads(target.read_text(encoding="utf-8"))["Measurements"]


def probabilities(group):
    return {
        item["measurementModifiers"][0]["modifierValue"]["CodeMeaning"]: float(item["value"])
        for item in group["measurementItems"]
        if item["quantity"]["CodeValue"] == "122157"
    }
