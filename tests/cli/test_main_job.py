"""The main job on real CT, through the program, checked by programs that we did not write."""

import json
import subprocess
from types import SimpleNamespace

import numpy as np
import pydicom
import pytest
import SimpleITK as sitk

from lepidic.settings import Settings
from tests.scans import read_csv, save_table
from tests.servers import new_database
from tests.stores import Program

pytestmark = pytest.mark.xdist_group("main job")


def main_job(lepidic, data, folder):
    cohort, chests = data / "lidc_nodule_cohort", data / "chest_ct"
    sheet = cohort / "MetadatabyNoduleMaxVoting.csv"
    lines = [
        "{0}/image/{1},{0}/nodule_mask/{1},{patient_id},{nodule_id}".format(
            cohort, "{patient_id}_R_{nodule_id}.nii.gz".format(**row), **row
        )
        for row in read_csv(sheet)
    ]
    table = save_table(folder / "cases.csv", "image,mask,patient,nodule", *lines)
    run = SimpleNamespace(folder=folder, lepidic=lepidic)
    run.cases = lepidic.json("import", "cases", table, status=1)
    run.labels = lepidic.json("import", "labels", sheet, status=1)
    run.model = lepidic.json("train", "m", "--recipe", "radiomics", "--target", "Diagnosis_value")

    lepidic("ingest", chests / "LIDC-IDRI-0001", chests / "LIDC-IDRI-0002")
    (series,) = lepidic.json("list", "series", "--patient", "LIDC-IDRI-0002")
    masks = chests.glob("LIDC-IDRI-0002/derived_reader_masks/*.nii.gz")
    lepidic("import", "masks", *masks, "--series", series["uid"])
    run.scores = lepidic.json("score", "m")
    lepidic("export", "features", folder / "features.csv", "--profile", "original", "--identified")
    lepidic("export", "predictions", folder / "predictions.csv", "--model", "m", "--identified")
    lepidic("export", "dicom", folder / "dicom", "--model", "m")
    return run


@pytest.fixture(scope="module")
def local(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    return main_job(Program(Settings(folder / "home")), data, folder)


@pytest.fixture(scope="module")
def celery(data, tmp_path_factory, postgres_server, redis_url):
    folder = tmp_path_factory.mktemp("celery")
    lepidic = Program(Settings(folder / "home", new_database(postgres_server), redis_url))
    with lepidic.worker():
        return main_job(lepidic, data, folder)


@pytest.fixture(params=["local", "celery"])
def run(request):
    return request.getfixturevalue(request.param)


def result(run, patient, modality):
    datasets = {path: pydicom.dcmread(path) for path in (run.folder / "dicom").iterdir()}
    (path,) = (p for p, d in datasets.items() if (d.PatientID, d.Modality) == (patient, modality))
    return path


def test_two_rows_with_no_image_are_reported_and_stop_nothing(run):
    assert run.cases["stored"]["nodule"] == run.labels["stored"]["row"] == 725
    assert ["LIDC-IDRI-1002_R_" in each["cause"] for each in run.cases["problems"]] == [True] * 2
    assert run.scores["scored"] == 727


def test_the_cross_validated_auc_is_above_0_9(run):
    found = run.model["validation"]
    assert 0.9 < found["auc"] < 0.96  # higher would mean that the label has leaked
    assert found["auc_low"] < found["auc"] < found["auc_high"]


def test_both_job_modes_and_databases_give_the_same_results(local, celery):
    assert local.model["validation"] == celery.model["validation"]
    for name, rows in (("features.csv", 729), ("predictions.csv", 727)):
        assert read_csv(local.folder / name) == read_csv(celery.folder / name)
        assert len(read_csv(local.folder / name)) == rows


def test_stored_features_of_a_series_are_pyradiomics(local, data):
    extractor = pytest.importorskip("radiomics.featureextractor").RadiomicsFeatureExtractor()
    folder = data / "chest_ct/LIDC-IDRI-0001"
    image = sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(folder / "ct"))
    mask = sitk.ReadImage(folder / "derived_reader_masks/annotation_84.nii.gz")
    mask.CopyInformation(image)
    expected = {
        k: float(v) for k, v in extractor.execute(image, mask).items() if k.startswith("original_")
    }
    primary = next(row for row in read_csv(local.folder / "features.csv") if row["reader"])
    assert {name: float(primary[name]) for name in expected} == pytest.approx(expected, rel=1e-6)
    assert len(expected) == 107


@pytest.mark.parametrize(
    ("patient", "annotation"), [("LIDC-IDRI-0001", 84), ("LIDC-IDRI-0002", 89)]
)
def test_other_programs_read_the_voxels_and_probabilities(
    run, data, tool, tmp_path, patient, annotation
):
    seg, sr = result(run, patient, "SEG"), result(run, patient, "SR")
    for path, kind in ((seg, "Segmentation"), (sr, "SR")):
        verdict = subprocess.run([tool("dciodvfy"), path], capture_output=True, text=True).stderr
        assert kind in verdict
        assert "Error" not in verdict

    options = "--inputDICOM", seg, "--outputDirectory", tmp_path
    subprocess.run([tool("segimage2itkimage"), *options], check=True, capture_output=True)
    drawn = sitk.ReadImage(
        data / f"chest_ct/{patient}/derived_reader_masks/annotation_{annotation}.nii.gz"
    )
    (read,) = map(sitk.ReadImage, tmp_path.glob("*.nrrd"))
    read = sitk.Resample(read, drawn, interpolator=sitk.sitkNearestNeighbor)
    assert np.array_equal(sitk.GetArrayFromImage(read), sitk.GetArrayFromImage(drawn))

    options = "--inputDICOM", sr, "--outputMetadata", tmp_path / "sr.json"
    subprocess.run([tool("tid1500reader"), *options], check=True, capture_output=True)
    (group,) = json.loads((tmp_path / "sr.json").read_text())["Measurements"]
    probabilities = {
        "p_" + item["measurementModifiers"][0]["modifierValue"]["CodeMeaning"]: float(item["value"])
        for item in group["measurementItems"]
        if item["quantity"]["CodeValue"] == "122157"
    }
    rows = read_csv(run.folder / "predictions.csv")
    (row,) = (row for row in rows if row["patient"] == patient and row["series"])
    assert probabilities == pytest.approx(
        {name: float(row[name]) for name in ("p_0", "p_1")}, abs=1e-6
    )
