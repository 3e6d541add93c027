"""Time whole commands, start-up included, beside a pyradiomics script on the same cores.

    python -m benchmarks.commands

It needs the public data in LEPIDIC_TEST_DATA, pyradiomics, PostgreSQL and Redis.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pydicom

from lepidic.parallel import limit_threads
from lepidic.settings import Settings
from tests.scans import read_csv, save_table
from tests.servers import new_database, postgres, redis_server
from tests.stores import Program

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("LEPIDIC_TEST_DATA", ROOT.parent / "shared" / "data")).resolve()
CHEST = DATA / "chest_ct/LIDC-IDRI-0001"
CHEST_MASK = CHEST / "masks/nodule_01_annotation_0.nrrd"
CHESTS = 20


# A child's peak memory starts at its parent's, so a small process stands between them.
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def timed(name: str, command: list[object], environment: dict[str, str] | None = None) -> None:
    """Wall time, and the peak memory of the command's largest process."""
    meter = [sys.executable, "-c", METER, sys.executable, *map(str, command)]
    seconds, megabytes = map(float, subprocess.check_output(meter, env=environment).split())
    print(f"  {name:24}{seconds:7.1f} s{megabytes:7.0f} MB", flush=True)


def ours(lepidic: Program, name: str, *arguments: object) -> None:
    timed(name, ["-m", "lepidic", *name.split(), *arguments], lepidic.environment)


def peer(table: Path) -> None:
    timed("pyradiomics script", [ROOT / "benchmarks/peer.py", table, table.with_name("peer.csv")])


def cohort(folder: Path, copies: int) -> tuple[Path, Path]:
    """The real nodules, each under `copies` patient IDs. Copies are for timing only."""
    source = DATA / "lidc_nodule_cohort"
    cases, labels = ["image,mask,patient,nodule"], ["patient,nodule,malignant"]
    for copy in range(copies):
        for row in read_csv(source / "MetadatabyNoduleMaxVoting.csv"):
            name, key = (
                "{patient_id}_R_{nodule_id}.nii.gz".format(**row),
                "{patient_id},{nodule_id}",
            )
            if (source / "image" / name).exists():
                key = f"{copy}-{key.format(**row)}"
                cases.append(f"{source}/image/{name},{source}/nodule_mask/{name},{key}")
                labels.append(f"{key},{row['Diagnosis_value']}")
    return save_table(folder / "cases.csv", *cases), save_table(folder / "labels.csv", *labels)


def main_job(lepidic: Program, cases: Path, labels: Path) -> None:
    ours(lepidic, "import cases", cases)
    ours(lepidic, "extract")
    ours(lepidic, "export features", cases.with_name("features.csv"))
    ours(lepidic, "import labels", labels)
    ours(lepidic, "train", "m", "--recipe", "radiomics", "--target", "malignant")
    ours(lepidic, "score", "m")
    ours(lepidic, "list segmentations")


def chests(folder: Path) -> Path:
    """Copies of one real chest CT and its SEG, under new UIDs. Returns the peer's table."""
    seg = CHEST / "seg/nodule_01_annotation_0.dcm"
    series = pydicom.dcmread(next((CHEST / "ct").iterdir()))
    lines = ["image,mask"]
    for copy in range(CHESTS):
        (target := folder / f"scans/{copy}/ct").mkdir(parents=True)
        for path in [*(CHEST / "ct").iterdir(), seg]:
            content = path.read_bytes()
            for text in (series.StudyInstanceUID, series.SeriesInstanceUID, series.PatientID):
                content = content.replace(text.encode(), f"{text[:-2]}{copy:02}".encode())
            ((target.parent if path == seg else target) / path.name).write_bytes(content)
        lines.append(f"{target},{CHEST_MASK}")
    return save_table(folder / "chests.csv", *lines)


def main(folder: Path) -> None:
    print("The demo, with the engine not yet compiled")
    os.environ["NUMBA_CACHE_DIR"] = str(folder / "numba")
    ours(Program(Settings(folder)), "demo", folder / "demo")
    limit_threads()  # the peer's too: its processes fill the cores

    print(f"{CHESTS} chest CTs of 133 slices, one nodule each")
    lepidic = Program(Settings(folder / "chests"))
    peer(chests(folder))
    ours(lepidic, "ingest", folder / "scans")
    ours(lepidic, "extract")
    ours(lepidic, "export dicom", folder / "results")
    print("One of them")
    peer(save_table(folder / "one.csv", "image,mask", f"{CHEST / 'ct'},{CHEST_MASK}"))
    ours(lepidic, "features", CHEST / "ct", CHEST_MASK)

    for copies in (1, 10):
        cases, labels = cohort(folder, copies)
        print(f"{725 * copies:,} nodule crops, on SQLite in local processes")
        peer(cases)
        main_job(Program(Settings(folder / f"local-{copies}")), cases, labels)
        print(f"{725 * copies:,} nodule crops, on PostgreSQL and Celery")
        with postgres(durable=True) as server, redis_server() as broker:
            lepidic = Program(Settings(folder / f"celery-{copies}", new_database(server), broker))
            with lepidic.worker():
                main_job(lepidic, cases, labels)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
