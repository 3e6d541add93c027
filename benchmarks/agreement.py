"""Compare every value with pyradiomics', for each workload's settings on the whole LIDC cohort.

    python -m benchmarks.agreement [LETTERS]

It takes about a quarter of an hour of processor time, nearly all of it pyradiomics'.
"""

import logging
import sys
from functools import partial
from pathlib import Path

import SimpleITK as sitk

from benchmarks.engine import DATA
from benchmarks.timing import heading, row
from benchmarks.workloads import WORKLOADS
from lepidic.parallel import map_in_processes
from tests.features.oracle import differences

COHORT = DATA / "lidc_nodule_cohort"


def differing(letter: str, path: Path) -> dict[str, tuple[float, float]] | None:
    """None where the crop is too thin for pyradiomics' B-spline."""
    logging.getLogger("lepidic").setLevel(logging.ERROR)
    image, mask = sitk.ReadImage(path), sitk.ReadImage(COHORT / "nodule_mask" / path.name)
    parameters = WORKLOADS[letter].parameters
    if min(image.GetSize()) < 3 and "resampledPixelSpacing" in parameters["setting"]:
        return None
    return differences(image, mask, parameters)


def main(letters: str = "ABDEF") -> None:
    heading("Values more than 1e-6 from pyradiomics'", "Settings", "Nodules", "Values that differ")
    paths = sorted((COHORT / "image").iterdir())
    for letter in letters:
        found = dict(zip(paths, map_in_processes(partial(differing, letter), paths), strict=True))
        compared = {path: values for path, values in found.items() if values is not None}
        row(letter, len(compared), sum(map(len, compared.values())))
        for path, values in compared.items():
            for name, (ours, theirs) in values.items():
                print(path.name, name, ours, theirs, file=sys.stderr)


if __name__ == "__main__":
    main(*sys.argv[1:])
