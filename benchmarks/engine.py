"""Time the built-in engine beside pyradiomics and pictologics, on one thread.

    python3.12 -m venv .peer && .peer/bin/pip install pictologics==0.9.0
    python -m benchmarks.engine --pictologics .peer/bin/python

pictologics compiles for about six minutes at its first import; `pictologics_peer.py` says what it
computes. Every engine gets the same crops, and pyradiomics reports no diagnostics. Lepidic is timed
through `lepidic.features.extract`. The real CT comes from LEPIDIC_TEST_DATA.
"""

import argparse
import json
import logging
import os
import random
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import SimpleITK as sitk
from radiomics.featureextractor import RadiomicsFeatureExtractor
from threadpoolctl import threadpool_limits

from benchmarks.timing import heading, metered, milliseconds, row
from benchmarks.workloads import SPLINE_MARGIN, WORKLOADS, crop, nodule
from lepidic.features import Profile, extract
from lepidic.features.engine import warm_up
from lepidic.features.profile import BUILT_IN
from lepidic.parallel import limit_threads

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("LEPIDIC_TEST_DATA", ROOT.parent / "shared" / "data"))
SAMPLES = {"A": 100, "B": 20}
TURNS = 3  # each engine's best counts, as a shared machine slows for seconds at a time
WIDE_MARGIN = 50  # voxels: room for any built-in profile's shell and filters

Case = tuple[sitk.Image, sitk.Image]
Parameters = dict[str, Any]
Timer = Callable[[Parameters, Case], float]


def lepidic(parameters: Parameters, *cases: Case) -> float:
    profile = Profile.from_parameters(parameters)
    return milliseconds([partial(extract, *case, profile) for case in cases])


def pyradiomics(parameters: Parameters, *cases: Case) -> float:
    peer = RadiomicsFeatureExtractor(parameters)
    peer.settings["additionalInfo"] = False
    return milliseconds([partial(peer.execute, *case) for case in cases])


@contextmanager
def pictologics(python: str) -> Iterator[Timer]:
    """It waits in its own process, so that each workload's times are taken moments apart."""

    def timer(parameters: Parameters, case: Case) -> float:
        assert peer.stdin and peer.stdout
        image, mask = map(sitk.GetArrayFromImage, case)
        settings = {"spacing": case[0].GetSpacing(), "parameters": json.dumps(parameters)}
        np.savez(file := Path(folder, "case.npz"), image=image, mask=mask, **settings)
        print(file, file=peer.stdin, flush=True)
        return float(peer.stdout.readline())

    command = [Path(python).absolute(), "-m", "benchmarks.pictologics_peer"]
    environment = os.environ | {"PICTOLOGICS_NUM_THREADS": "1"}
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=ROOT, env=environment, **pipes) as peer,
    ):
        timer(WORKLOADS["A"].parameters, WORKLOADS["A"].images())  # returns once it has started
        yield timer


def workloads(letters: str, python: str | None) -> None:
    with pictologics(python) if python else nullcontext() as rival:
        peers: dict[str, Timer] = {"pyradiomics": pyradiomics}
        peers |= {"pictologics": rival} if rival else {}
        columns = [column for name in peers for column in (name, "Ratio")]
        heading("Synthetic CT, in ms of processor time", "Workload", "Lepidic", *columns)
        ratios = []
        for letter in letters:
            description, parameters, images = WORKLOADS[letter]
            case, timers = images(), (lepidic, *peers.values())
            turns = [[timer(parameters, case) for timer in timers] for _ in range(TURNS)]
            ours, *times = map(min, zip(*turns, strict=True))
            ratios.append([theirs / ours for theirs in times])
            cells = (cell for theirs in times for cell in (theirs, theirs / ours))
            row(f"{letter}: {description}", ours, *cells)
    means = map(geometric_mean, zip(*ratios, strict=True))
    row("Geometric mean", "", *(cell for mean in means for cell in ("", mean)))


def real_nodules(count: int) -> list[Case]:
    """A seeded sample, of the crops on which pyradiomics' B-spline is sound."""
    folder = DATA / "lidc_nodule_cohort"
    names = sorted(path.name for path in (folder / "image").iterdir())
    random.Random(0).shuffle(names)
    cases = []
    while len(cases) < count:
        name = names.pop()
        image, mask = (sitk.ReadImage(folder / kind / name) for kind in ("image", "nodule_mask"))
        if min(image.GetSize()) >= 3:
            mask.CopyInformation(image)
            cases.append((image, mask != 0))
    return cases


def cohort() -> None:
    heading("Real LIDC nodules, in ms each", "Settings", "Lepidic", "pyradiomics", "Ratio")
    for letter, count in SAMPLES.items():
        cases, parameters = real_nodules(count), WORKLOADS[letter].parameters
        ours, theirs = (engine(parameters, *cases) for engine in (lepidic, pyradiomics))
        row(f"{letter}, on {count} nodules", ours, theirs, theirs / ours)


def profiles() -> None:
    heading("Built-in profiles on synthetic CT, in ms", "Profile", "Features", "10 mm", "25 mm")
    cases = [crop(nodule(diameter), WIDE_MARGIN) for diameter in (10, 25)]
    for name in BUILT_IN:
        profile = Profile.load(name)
        times = (milliseconds([partial(extract, *case, profile)]) for case in cases)
        row(f"`{name}`", len(profile.feature_names), *times)


def growth() -> None:
    heading("A synthetic nodule of ten times the volume", "", "25 mm", "54 mm", "Ratio")
    small, large = masks = nodule(25), nodule(54)
    row("Voxels", small.voxels, large.voxels, large.voxels / small.voxels)
    for letter, margin in (("A", 0), ("B", SPLINE_MARGIN)):
        times = [lepidic(WORKLOADS[letter].parameters, crop(mask, margin)) for mask in masks]
        row(f"{letter}'s settings, ms", *times, times[1] / times[0])


def start_up() -> None:
    heading("Starting the engine in a new process", "", "Wall seconds", "MB")
    command = ["-c", "from lepidic.features.engine import warm_up; warm_up()"]
    with tempfile.TemporaryDirectory() as cache:
        for name in ("The first time, when it compiles", "After that"):
            row(name, *metered(command, os.environ | {"NUMBA_CACHE_DIR": cache}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--pictologics", metavar="PYTHON", help="its environment's interpreter")
    parser.add_argument("--workloads", metavar="LETTERS", help="time these, and nothing else")
    options = parser.parse_args()

    for name in ("radiomics", "lepidic"):
        logging.getLogger(name).setLevel(logging.ERROR)
    warm_up()
    limit_threads()
    threadpool_limits(1)
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    workloads(options.workloads or "".join(WORKLOADS), options.pictologics)
    if not options.workloads:
        for table in (cohort, profiles, growth, start_up):
            table()


if __name__ == "__main__":
    main()
