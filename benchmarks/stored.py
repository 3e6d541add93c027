"""Time the way from stored DICOM to stored vector, and weigh a worker, on synthetic CT.

    python -m benchmarks.stored [nodule] [thousand] [memory]

It needs Linux, two idle cores, pyradiomics and 5 GB in the temporary folder. The store is SQLite,
and every file is in the system's cache, for the usual script too.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from pydicom import uid
from sqlalchemy import delete, select
from threadpoolctl import threadpool_limits

from benchmarks import peer, workloads
from benchmarks.stores import SyntheticSeries, lengthened, with_copies
from benchmarks.timing import heading, metered, milliseconds, row
from lepidic.features import Profile
from lepidic.features.engine import compute, warm_up
from lepidic.parallel import chunks, collect_less_often, limit_threads
from lepidic.services.extraction import plan_extraction
from lepidic.services.feature_sets import feature_set
from lepidic.services.jobs import failures
from lepidic.services.selection import Selection
from lepidic.settings import Settings
from lepidic.store import Store
from lepidic.store.queue import Request, enqueue
from lepidic.store.tables import FeatureVector, Job, Segmentation
from lepidic_workers.kinds import KINDS
from lepidic_workers.runner import run_batch
from tests.scans import save_table, save_volume
from tests.stores import Program

SERIES = 8
ROUNDS = 3
B = workloads.WORKLOADS["B"].parameters
WHOLE_SCAN = {
    "B, normalised": B | {"setting": B["setting"] | {"normalize": True, "normalizeScale": 500}},
    "All filters, with no resampling or `preCrop`": workloads.parameters(filters=True),
}


class Bench:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.volume, self.masks = with_copies(workloads.scan())
        self.b = self.parameter_file(B)

    @cached_property
    def series(self) -> SyntheticSeries:
        return SyntheticSeries(self.volume)

    def parameter_file(self, parameters: dict[str, Any]) -> str:
        file = Path(tempfile.mkdtemp(dir=self.folder), "workload.json")
        file.write_text(json.dumps(parameters))
        return str(file)

    @contextmanager
    def store(self) -> Iterator[tuple[Store, Path]]:
        """A new one, and a folder for what it ingests."""
        with (
            tempfile.TemporaryDirectory(dir=self.folder) as folder,
            Store(Settings(Path(folder, "home")), create=True) as store,
        ):
            yield store, Path(folder)


def forget_vectors(store: Store) -> None:
    with store.write() as session:
        session.execute(delete(FeatureVector))
        session.execute(delete(Job))


def command(store: Store, profile: str, *options: str, **variables: str) -> tuple[float, float]:
    """The seconds and megabytes that `lepidic extract` takes."""
    forget_vectors(store)
    words = ["-m", "lepidic", "extract", "--profile", profile, *options]
    return metered(words, Program(store.settings).environment | variables)


def run_here(store: Store, jobs: list[int]) -> None:
    for batch in chunks(jobs, KINDS["extract"].batch):
        run_batch(store, batch, "benchmark")
    if problems := failures(store, jobs):
        raise RuntimeError(problems)


def wall_ms(function: Callable[..., Any], *arguments: object) -> float:
    start = time.perf_counter()
    function(*arguments)
    return 1000 * (time.perf_counter() - start)


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    available = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(available)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, available)


def nodule(bench: Bench) -> None:
    """Ours is the planning of one job and all of its run, on a series that was not open."""

    def extract(patient: str) -> None:
        run_here(store, plan_extraction(store, bench.b, Selection(patients=[patient])))

    title = "One nodule of workload B in 300 slices, from DICOM to vector, in wall ms on one core"
    heading(title, "", "Lepidic", "The usual script", "Ratio")
    mask = bench.masks[62]
    mask_file = save_volume(bench.folder / "mask.nrrd", mask.within(mask.grid.box), mask.grid)
    for name, series, copies in (
        ("Uncompressed", bench.series, 6),
        ("JPEG 2000", SyntheticSeries(bench.volume, uid.JPEG2000Lossless), 2),
    ):
        with bench.store() as (store, folder):
            patients = [series.add(store, folder / str(n), n, [mask]) for n in range(copies)]
            case = {"image": str(folder / "0"), "mask": str(mask_file), "parameters": bench.b}
            table = save_table(folder / "case.csv", ",".join(case), ",".join(case.values()))
            os.sync()  # or the first commit would wait for the files just written
            with on_cores(1):
                extract(patients[0])
                ours = median(wall_ms(extract, patient) for patient in patients[1:])
                theirs = wall_ms(peer.features, case)
                row(name, ours, theirs, theirs / ours)
                if series is bench.series:
                    ours = 1000 * command(store, bench.b, "--patient", patients[0])[0]
                    theirs = 1000 * metered([peer.__file__, table, folder / "peer.csv"])[0]
                    row("Uncompressed, each as a new process", ours, theirs, theirs / ours)


def thousand(bench: Bench) -> None:
    """The engine's own time is that of `compute` on a scan in memory. Start-up is the time of the
    same command for one nodule."""
    count, profile = SERIES * len(bench.masks), Profile.load(bench.b)
    calls = [partial(compute, bench.volume, mask, profile) for mask in bench.masks]
    with bench.store() as (store, folder), bench.store() as (small, _):
        bench.series.add(small, folder / "one", 0, bench.masks[:1])
        for number in range(SERIES):
            bench.series.add(store, folder / str(number), number, bench.masks)
        os.sync()
        rounds = []
        for _ in range(ROUNDS):
            with on_cores(1):
                engine = milliseconds(calls) * count / 1000
                start_up, one = (command(each, bench.b)[0] for each in (small, store))
                apart = scan_by_scan(store, bench.b)
            with on_cores(2):
                rounds.append((engine, start_up, one, command(store, bench.b)[0], apart))
        with store.read() as session:
            assert len(session.scalars(select(FeatureVector.fingerprint)).all()) == count
    engine, start_up, one, two, apart = np.min(rounds, axis=0).tolist()
    title = f"`extract` on {count:,} nodules of workload B in {SERIES} series of 300 slices"
    heading(title, "", "Seconds", "Ratio")
    row("The engine's own time", engine, "")
    row("Start-up", start_up, "")
    row("One core; less start-up, over the engine's", one, (one - start_up) / engine)
    row(
        "The jobs alone, each on another series than the last; over the engine's",
        apart,
        apart / engine,
    )
    row("Two cores; one core over that", two, one / two)
    row(
        "The same, with start-up taken from both",
        two - start_up,
        (one - start_up) / (two - start_up),
    )


def scan_by_scan(store: Store, profile: str) -> float:
    """Seconds for all jobs in an order that lets none reuse an open series, as when every scan has
    one nodule."""
    forget_vectors(store)
    with store.write() as session:
        features = feature_set(session, profile).id
        outlines = session.scalars(select(Segmentation.id).order_by(Segmentation.image_id)).all()
        requests = [
            Request("extract", "", {"segmentation_id": outline, "feature_set_id": features})
            for outline in np.reshape(outlines, (SERIES, -1)).T.ravel().tolist()
        ]
        jobs = enqueue(session, requests)
    return wall_ms(run_here, store, jobs) / 1000


def memory(bench: Bench) -> None:
    heading("`extract` on a scan of 700 slices", "Profile", "Files", "Wall seconds", "Peak MB")
    volume = lengthened(bench.volume, 700)
    for files, syntax in (
        ("Uncompressed", uid.ExplicitVRLittleEndian),
        ("JPEG-LS", uid.JPEGLSLossless),
    ):
        with bench.store() as (store, folder):
            SyntheticSeries(volume, syntax).add(store, folder / "ct", 0, bench.masks[62:63])
            for name, parameters in ({"B": B} | WHOLE_SCAN).items():
                row(name, files, *command(store, bench.parameter_file(parameters)))
            if syntax.is_compressed:  # the worst case
                profile = bench.parameter_file(WHOLE_SCAN["B, normalised"])
                cold = command(store, profile, NUMBA_CACHE_DIR=str(folder / "numba"))
                row("B, normalised, when the engine compiles", files, *cold)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (nodule, thousand, memory)}
    if not parts.keys() >= set(sys.argv[1:]):
        sys.exit(__doc__)
    warm_up()
    limit_threads()
    threadpool_limits(1)
    collect_less_often()  # as in a worker
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch))
        for name in sys.argv[1:] or parts:
            parts[name](bench)
