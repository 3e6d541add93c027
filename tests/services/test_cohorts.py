from dataclasses import replace

import pytest

from lepidic.clinical.phases import Phase
from lepidic.errors import InputError
from lepidic.services.cohorts import select_cohort
from lepidic.services.ingest import ingest
from lepidic.services.selection import Selection
from tests.scans import GRID, Scan, blob, save
from tests.services.cohort import add_cases, add_labels


def chosen(store, target, phase=None):
    with store.read() as session:
        cohort = select_cohort(session, target, phase, Selection())
        images = {member.label: member.segmentation.image for member in cohort.members}
        return cohort, {
            label: (str(i.date), i.phase, i.thickness_mm) for label, i in images.items()
        }


def test_only_the_last_scan_before_any_procedure_counts(store, tmp_path):
    add_cases(
        *(store, tmp_path, "patient,nodule,date,phase"),
        *("a,1,2023-01-01,", "a,1,2023-06-01,", "a,1,2024-01-01,"),
        *("b,1,2023-01-01,plain", "b,1,2023-06-01,contrast", "b,1,2023-09-01,plain"),
        *("late,1,2024-01-01,", "undated,1,,", "undated,1,,", "benign,1,,", "unlabelled,1,,"),
    )
    add_labels(
        *(store, tmp_path, "patient,histology,procedure_date,treatment_date"),
        *("a,AIS,2024-01-01,", "b,MIA,2024-01-01,2023-08-01", "late,MIA,2023-01-01,"),
        *("undated,MIA,,", "benign,benign,,"),
    )
    cohort, images = chosen(store, "ais-mia")
    assert [image[0] for image in images.values()] == ["2023-06-01", "2023-06-01"]
    assert cohort.left_out == {
        "no histology": 1,
        "histology outside the target's classes": 1,
        "no scan before the biopsy, resection or treatment": 1,
        "several images and no date to choose by": 1,
    }
    assert chosen(store, "ais-mia", Phase.UNENHANCED)[1]["MIA"][0] == "2023-01-01"


def test_of_one_study_the_thinnest_unenhanced_series_is_the_sample(store, tmp_path):
    for thickness, agent in ((5, ""), (1.25, ""), (0.625, "iodine")):
        grid = replace(GRID, spacing=(thickness, 0.7, 0.8))
        scan = Scan(grid=grid, tags={"StudyInstanceUID": "2.25.9", "ContrastBolusAgent": agent})
        save(scan.seg(blob(), uids=["2.25.1"]), scan.save(tmp_path / "ct") / f"{thickness}.seg")
    ingest(store, [tmp_path / "ct"])
    add_cases(store, tmp_path, "patient,phase", "other,enhanced")
    add_labels(store, tmp_path, "patient,histology", "007,AIS", "other,MIA")
    assert chosen(store, "ais-mia")[1]["AIS"][1:] == ("unenhanced", 1.25)
    assert chosen(store, "ais-mia", Phase.ENHANCED)[1]["AIS"][1:] == ("enhanced", 0.625)


def test_any_column_is_a_target_and_its_spellings_are_one_class(store, tmp_path):
    add_cases(store, tmp_path, "patient", *"abcde")
    lines = "a,10,x", "b,2,x", "c,2.0,X", "d,Other,", "e,other,"
    add_labels(store, tmp_path, "patient,Grade Value,same", *lines)
    assert chosen(store, "grade_value")[0].classes == ["2", "10", "Other"]
    for target, message in (("same", "every nodule is 'X'"), ("grad", "Grade Value, same")):
        with pytest.raises(InputError, match=message):
            chosen(store, target)
