"""Small synthetic scans with an off-centre, lopsided blob, so that no flip or swap can pass."""

import csv
from dataclasses import dataclass, field

import highdicom as hd
import numpy as np
import SimpleITK as sitk
from pydicom import Dataset, FileMetaDataset, uid
from pydicom.sr.codedict import codes

from lepidic.imaging import Grid, Volume
from lepidic.imaging.itk import to_sitk

GRID = Grid((10, 23, 38), (2.5, 0.7, 0.8), (-31.5, 40.25, -120.0))


def blob(start=(3, 4, 20), size=(4, 6, 9), shape=GRID.shape):
    mask = np.zeros(shape, bool)
    (z, y, x), (depth, height, width) = start, size
    mask[z : z + depth, y : y + height, x : x + width] = True
    mask[z, y : y + height // 2, x : x + width // 3] = False
    return mask


def noise(seed=0, shape=GRID.shape, mean=-600):
    return np.random.default_rng(seed).normal(mean, 90, shape).astype(np.int16)


@dataclass
class Scan:
    patient: str = "007"
    hu: np.ndarray = field(default_factory=noise)
    grid: Grid = GRID
    tags: dict = field(default_factory=dict)

    def __post_init__(self):
        self.uid = uid.generate_uid()
        shared = {
            "SOPClassUID": uid.CTImageStorage,
            "SpecificCharacterSet": "ISO_IR 192",
            "Modality": "CT",
            "ImageType": ["ORIGINAL", "PRIMARY", "AXIAL"],
            "PatientID": self.patient,
            "PatientName": "Synthetic^Secret",
            "PatientBirthDate": "19600229",
            "PatientSex": "F",
            "StudyInstanceUID": uid.generate_uid(),
            "SeriesInstanceUID": self.uid,
            "FrameOfReferenceUID": uid.generate_uid(),
            "StudyDate": "20240115",
            "StudyTime": "101500",
            "StudyID": "1",
            "AccessionNumber": f"ACC{self.patient}"[:16],
            "ReferringPhysicianName": "",
            "SliceThickness": self.grid.spacing[0],
            "PixelSpacing": list(self.grid.spacing[1:]),
            "ImageOrientationPatient": [round(v, 6) for v in self.grid.axes[2] + self.grid.axes[1]],
            "RescaleSlope": 1,
            "RescaleIntercept": -1024,
        } | self.tags
        self.slices = []
        for index, plane in enumerate(self.hu):
            dataset = Dataset()
            dataset.update(shared)
            dataset.file_meta = FileMetaDataset()
            dataset.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
            dataset.InstanceNumber = len(self.hu) - index
            dataset.ImagePositionPatient = self.grid.position((index, 0, 0)).round(6).tolist()
            dataset.set_pixel_data(plane + np.int16(1024), "MONOCHROME2", 16)
            self.slices.append(dataset)

    def save(self, folder, indices=None):
        """Under names that say nothing of the order."""
        for index in range(len(self.slices)) if indices is None else indices:
            save(self.slices[index], folder / f"{self.slices[index].SOPInstanceUID[-12:]}.dcm")
        return folder

    def seg(self, *masks, labels=(), kind=codes.SCT.Nodule, uids=(), form="BINARY", **options):
        """Written by highdicom, from the slices' headers."""
        segments = [
            hd.seg.SegmentDescription(
                number + 1,
                labels[number] if labels else f"Nodule {number + 1}",
                codes.SCT.MorphologicallyAbnormalStructure,
                kind,
                "MANUAL",
                tracking_uid=uids[number] if uids else None,
                tracking_id=f"Nodule {number + 1}" if uids else None,
            )
            for number in range(len(masks))
        ]
        pixels = np.stack(masks, axis=-1).astype(np.float32 if form == "FRACTIONAL" else np.uint8)
        return hd.seg.Segmentation(
            *(self.slices, pixels, form, segments, hd.UID(), 2, hd.UID(), 1),
            *("Synthetic", "Synthetic", "1", "1"),
            **options,
        )


def save(dataset, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    dataset.save_as(path, enforce_file_format=True)
    return path


def save_volume(path, array, grid=GRID):
    array = array.astype(np.uint8) if array.dtype == bool else array
    sitk.WriteImage(to_sitk(Volume(array, grid)), path)
    return path


def save_table(path, *lines):
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))
