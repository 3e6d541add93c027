import numpy as np
import pytest
import SimpleITK as sitk

from lepidic.errors import InputError
from lepidic.imaging import Volume
from lepidic.imaging.itk import read_volume, select
from tests.scans import GRID, blob, noise, save_volume


@pytest.mark.parametrize(
    "name", ["a.nii", "a.nii.gz", "A.NII.GZ", "a.nrrd", "a.mha", "结节.nii.gz"]
)
def test_formats_give_the_same_volume(tmp_path, name):
    save_volume(tmp_path / name.lower(), noise()).rename(tmp_path / name)
    volume = read_volume(tmp_path / name)
    assert np.array_equal(volume.array, noise())
    assert volume.grid.affine == pytest.approx(GRID.affine)


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz", "a.nrrd", "a.mha"])
@pytest.mark.parametrize("kept", [0, 0.01, 0.6, 0.98])
def test_a_truncated_file_is_refused_and_not_padded_with_zeros(tmp_path, name, kept):
    content = save_volume(path := tmp_path / name, noise()).read_bytes()
    path.write_bytes(content[: int(len(content) * kept)])
    with pytest.raises(InputError, match="damaged"):
        read_volume(path)


def test_a_header_that_claims_a_huge_image_is_refused_at_once(tmp_path):
    header = "NRRD0004\ntype: short\ndimension: 3\nsizes: 9000 9000 9000\nendian: little\n"
    (tmp_path / "huge.nrrd").write_text(header + "encoding: raw\n\n")
    with pytest.raises(InputError, match="9000 x 9000 x 9000 voxels, and the limit"):
        read_volume(tmp_path / "huge.nrrd")


def test_a_picture_is_no_volume(tmp_path):
    sitk.WriteImage(sitk.Image(8, 8, sitk.sitkUInt8), tmp_path / "flat.nrrd")
    with pytest.raises(InputError, match="2 dimensions"):
        read_volume(tmp_path / "flat.nrrd")


def test_any_single_label_is_the_mask_and_several_need_a_choice():
    assert select(Volume(blob() * 255, GRID)).voxels == blob().sum()
    two = Volume(blob() + 2 * blob((0, 15, 2), (2, 3, 3)), GRID)
    assert select(two, 2).voxels == 17
    for label in (None, 3):
        with pytest.raises(InputError, match="labels 1, 2"):
            select(two, label)
