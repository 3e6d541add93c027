from contextlib import suppress
from dataclasses import replace

import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from hypothesis import given, settings
from hypothesis import strategies as st
from pydicom import uid
from scipy.spatial.transform import Rotation

from lepidic.dicom.loose import read_series
from lepidic.dicom.objects import identify
from lepidic.dicom.series import stack
from lepidic.dicom.slices import Slice
from lepidic.errors import InputError
from lepidic.imaging.itk import from_sitk
from tests.scans import GRID, Scan, noise, save

PLANE = Slice(16, 16, orientation=(1, 0, 0, 0, 1, 0), pixel_spacing=(0.7, 0.7))


def at(*depths):
    return [replace(PLANE, position=(0, 0, depth)) for depth in depths]


def assert_reads_as_itk_does(folder):
    volume, _ = read_series(folder)
    expected = from_sitk(sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(folder)))
    assert volume.grid.affine == pytest.approx(expected.grid.affine, abs=1e-4)
    assert np.array_equal(volume.read(volume.grid.box), expected.array)
    assert np.array_equal(volume.read(box := np.s_[2:5, 3:11, 7:20]), expected.array[box])


@pytest.mark.parametrize(
    "folder",
    [
        "chest_ct/LIDC-IDRI-0001/ct",
        "chest_ct/LIDC-IDRI-0002/ct",
        "reference/ibsi1/ct_phantom/dicom/image",
    ],
)
def test_real_ct_reads_as_itk_reads_it(data, folder):
    assert_reads_as_itk_does(data / folder)


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_any_orientation_reads_as_itk_reads_it(tmp_path_factory, seed):
    axes = Rotation.random(rng=seed).as_matrix()[::-1]
    scan = Scan(grid=replace(GRID, axes=axes), tags={"RescaleSlope": [1, 2, 0.5][seed % 3]})
    assert_reads_as_itk_does(scan.save(tmp_path_factory.mktemp("ct")))


def test_a_block_opens_only_its_own_slices(tmp_path):
    scan = Scan()
    volume, _ = read_series(scan.save(tmp_path))
    for _, path in [*volume.slices[:3], *volume.slices[5:]]:
        path.unlink()
    assert np.array_equal(volume.read(box := np.s_[3:5, 2:9, 0:38]), scan.hu[box])


@pytest.mark.parametrize("syntax", [uid.JPEG2000Lossless, uid.JPEGLSLossless, uid.RLELossless])
def test_a_compressed_slice_is_decoded_once_and_only_a_few_are_kept(tmp_path, monkeypatch, syntax):
    scan = Scan(hu=noise(shape=(10, 40, 38)), grid=replace(GRID, shape=(10, 40, 38)))
    for dataset in scan.slices:
        dataset.compress(syntax)
    monkeypatch.setattr("lepidic.dicom.series.DECODED_BYTES", scan.hu[:3].nbytes)
    volume, _ = read_series(scan.save(tmp_path))
    assert np.array_equal(volume.read(volume.grid.box), scan.hu)
    for _, path in volume.slices:
        path.unlink()
    assert np.array_equal(volume.read(box := np.s_[7:10, 2:9, 5:30]), scan.hu[box])
    with pytest.raises(FileNotFoundError):
        volume.read(np.s_[6:7, 2:9, 5:30])


@pytest.mark.parametrize("signed", [0, 1])
def test_bits_above_those_stored_are_no_part_of_the_value(tmp_path, signed):
    dataset = Scan().slices[0]
    dataset.update({"BitsStored": 12, "HighBit": 11, "PixelRepresentation": signed})
    dataset.PixelData = np.full((23, 38), 0x1FFF, "<u2").tobytes()
    path = save(dataset, tmp_path / "a.dcm")
    hu = identify(path.read_bytes()).slice.read(path, slice(0, 2), slice(0, 2))
    assert (hu == (-1 if signed else 4095) - 1024).all()


def test_a_file_with_no_preamble_is_read(tmp_path):
    scan = Scan()
    for index, dataset in enumerate(scan.slices):
        del dataset.file_meta
        dataset.save_as(tmp_path / str(index), implicit_vr=True, little_endian=True)
    volume, _ = read_series(tmp_path)
    assert np.array_equal(volume.read(volume.grid.box), scan.hu)


def test_lossless_encodings_give_the_same_hu_and_retired_ones_are_named(data):
    folder = data / "odd_dicom/ct_transfer_syntaxes"
    original = pydicom.dcmread(folder / "CTImage.dcm")
    expected = pydicom.pixels.apply_rescale(original.pixel_array, original)
    equal = 0
    for path in folder.glob("*.dcm"):
        layout = identify(path.read_bytes()).slice
        if path.stem.endswith((".53", ".55")):
            assert uid.UID(path.stem.rpartition("_")[2]).name in layout.fault
        elif not layout.fault:
            equal += np.array_equal(layout.read(path, slice(0, 512), slice(0, 512)), expected)
    assert equal == 10


@given(st.permutations(range(6)), st.floats(0.3, 5), st.floats(0, 1e-6))
def test_slices_are_sorted_by_position_and_jitter_passes(order, step, jitter):
    grid, found = stack(at(*(-900 + step * index + jitter * (index % 2) for index in order)))
    assert found == np.argsort(order).tolist()
    assert grid.spacing[0] == pytest.approx(step, abs=1e-6)


def test_positions_rounded_to_hundredths_pass():
    assert stack(at(*np.round(np.arange(40) * 0.625, 2)))[0].spacing[0] == pytest.approx(
        0.625, 1e-3
    )


@pytest.mark.parametrize(
    ("slices", "reason"),
    [
        (at(0, 1, 3, 4), "gap from 1.00 to 3.00 mm.*1 slice missing"),
        (at(0, 1, 2, 3.4, 4.8), "unevenly spaced, from 1.00 to 1.40 mm"),
        (at(0, 1, 1, 2), "two of its slices lie at 1.00 mm"),
        (at(0), "only one slice"),
        ([replace(PLANE, position=(0, z / 3, z)) for z in range(5)], "gantry tilt of 18.4 degrees"),
        ([*at(0, 1), replace(at(2)[0], pixel_spacing=(0.8, 0.8))], "differ in pixel spacing"),
        ([*at(0, 1), replace(at(2)[0], orientation=(-1, 0, 0, 0, 1, 0))], "differ in orientation"),
        ([replace(each, orientation=(0,) * 6) for each in at(0, 1)], "spans no plane"),
        ([replace(each, pixel_spacing=(0, 0)) for each in at(0, 1)], "spacing is not positive"),
    ],
)
def test_what_is_not_one_regular_volume_says_why(slices, reason):
    with pytest.raises(InputError, match=reason):
        stack(slices)


@settings(max_examples=300)
@given(st.data())
def test_a_damaged_file_is_read_or_refused_and_a_truncated_one_is_refused(sound, data):
    cut = data.draw(st.integers(0, len(sound) - 1))
    damaged = bytearray(sound)
    damaged[data.draw(st.integers(132, 1100))] = data.draw(st.integers(0, 255))
    for content in (sound[:cut], bytes(damaged)):
        with suppress(InputError):
            identify(content)
            assert len(content) == len(sound)


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    return save(Scan().slices[0], tmp_path_factory.mktemp("ct") / "a.dcm").read_bytes()
