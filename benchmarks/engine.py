"""Time the built-in engine beside pyradiomics, on one thread, for the 107 original features.

    python benchmarks/engine.py

pyradiomics gets its best case: images cropped to the nodule, and no diagnostics. The built-in
engine is timed as jobs call it (`compute`), and as a script does (`extract`) on the same crops.
The real CT comes from LEPIDIC_TEST_DATA.
"""

import logging
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk
from radiomics.featureextractor import RadiomicsFeatureExtractor
from threadpoolctl import threadpool_limits

from lepidic.features import DEFAULT_PROFILE, Profile, extract
from lepidic.features.engine import compute, warm_up
from lepidic.imaging import Grid, Mask, Volume
from lepidic.imaging.grid import box_between
from lepidic.imaging.itk import from_sitk, select, to_sitk

DATA = Path(os.environ.get("LEPIDIC_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
SCAN = Grid((300, 512, 512), (1.0, 0.7, 0.7))
ROUNDS = 3

Case = tuple[Volume, Mask]


def synthetic_nodule(diameter_mm: float) -> Case:
    """A noisy ground-glass ball, denser at its centre, in a whole scan of even lung."""
    centre = np.array(SCAN.shape) // 2
    box = box_between(centre - 30, centre + 30)
    offsets = (np.moveaxis(np.mgrid[box], 0, -1) - centre) * SCAN.spacing
    radius = np.linalg.norm(offsets, axis=-1) / (diameter_mm / 2)
    scan = np.full(SCAN.shape, -850, np.int16)
    noise = np.random.default_rng(0).normal(0, 60, radius.shape)
    scan[box] = -850 + 550 * np.exp(-(radius**2)) + noise
    return Volume(scan, SCAN), Mask.from_array(radius <= 1, SCAN, centre - 30)


def cohort() -> list[Case]:
    folder = DATA / "lidc_nodule_cohort"
    cases = []
    for path in sorted((folder / "image").iterdir()):
        volume = from_sitk(sitk.ReadImage(path))
        labels = sitk.GetArrayFromImage(sitk.ReadImage(folder / "nodule_mask" / path.name))
        cases.append((volume, select(Volume(labels, volume.grid))))
    return cases


def as_images(case: Case, cropped: bool) -> tuple[sitk.Image, sitk.Image]:
    volume, mask = case
    box = mask.box if cropped else volume.grid.box
    grid = volume.grid.crop(box)
    labels = mask.within(box).view(np.uint8)
    return to_sitk(Volume(volume.read(box), grid)), to_sitk(Volume(labels, grid))


def milliseconds(function: Callable[..., Any], calls: Sequence[tuple[Any, ...]]) -> float:
    """Processor time per call, in the best of a few rounds."""
    rounds = []
    for _ in range(ROUNDS):
        start = time.process_time()
        for arguments in calls:
            function(*arguments)
        rounds.append(time.process_time() - start)
    return 1000 * min(rounds) / len(calls)


def start_up_seconds(cache: str) -> float:
    start = time.perf_counter()
    program = "from lepidic.features.engine import warm_up; warm_up()"
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)
    return time.perf_counter() - start


def main() -> None:
    logging.getLogger("radiomics").setLevel(logging.ERROR)
    peer = RadiomicsFeatureExtractor(additionalInfo=False)
    profile = Profile.load(DEFAULT_PROFILE)
    warm_up()
    threadpool_limits(1)
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)

    small = synthetic_nodule(10)
    workloads = {
        "A: synthetic 10 mm nodule": [small] * 50,
        "Synthetic 25 mm nodule": [synthetic_nodule(25)] * 20,
        "Real LIDC cohort": cohort(),
    }
    print("| ms per nodule | pyradiomics | compute | ratio | extract | ratio |")
    print("|---|---|---|---|---|---|")
    for name, cases in workloads.items():
        crops = [as_images(case, cropped=True) for case in cases]
        theirs = milliseconds(peer.execute, crops)
        jobs = milliseconds(compute, [(*case, profile) for case in cases])
        scripts = milliseconds(extract, [(*crop, profile) for crop in crops])
        ours = " | ".join(f"{taken:.2f} | {theirs / taken:.1f}" for taken in (jobs, scripts))
        print(f"| {name} | {theirs:.1f} | {ours} |", flush=True)

    whole = [as_images(small, cropped=False)]
    theirs, scripts = milliseconds(peer.execute, whole), milliseconds(extract, whole)
    print(f"| A, on the whole scan | {theirs:.0f} | | | {scripts:.1f} | {theirs / scripts:.1f} |")
    with tempfile.TemporaryDirectory() as cache:
        cold, warm = start_up_seconds(cache), start_up_seconds(cache)
    print(f"\nStart-up: {cold:.1f} s when it compiles, and {warm:.1f} s after that.")


if __name__ == "__main__":
    main()
