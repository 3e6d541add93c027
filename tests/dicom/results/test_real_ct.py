import pytest

from lepidic.dicom.files import read_header
from lepidic.dicom.loose import read_series
from lepidic.imaging.itk import read_volume, select
from lepidic.imaging.placement import place
from tests.dicom.results.scans import (
    PREDICTION,
    errors,
    finding,
    groups_by_dcmqi,
    outline,
    probabilities,
    run,
    segments_by_dcmqi,
    voxels,
    write,
)


@pytest.mark.parametrize("patient", ["LIDC-IDRI-0001", "LIDC-IDRI-0002"])
@pytest.mark.parametrize("readers", [1, 2])
def test_outside_programs_accept_results_on_real_ct(data, tool, tmp_path, patient, readers):
    folder = data / "chest_ct" / patient
    series, _ = read_series(folder / "ct")
    files = sorted(folder.glob("derived_reader_masks/*.nii.gz"))[:readers]
    masks = [place(select(read_volume(path)), series.grid) for path in files]
    slices = {index: read_header(path) for index, (_, path) in enumerate(series.slices)}
    seg, sr = write(tmp_path, slices, [finding(outline(mask)) for mask in masks])

    assert errors(tool, seg) == errors(tool, sr) == []
    _, compared = run(tool("dcentvfy"), *(path for _, path in series.slices), seg, sr)
    ours = [line for line in compared.splitlines() if str(tmp_path) in line]  # the CT has faults
    assert [line for line in ours if "Error" in line] == []
    assert segments_by_dcmqi(tool, seg, series.grid) == [voxels(mask) for mask in masks]
    found = [probabilities(group) for group in groups_by_dcmqi(tool, sr)]
    assert found == [pytest.approx(PREDICTION.probabilities, abs=1e-6)] * readers
    assert run(tool("dsrdump"), sr)[0] == 0
