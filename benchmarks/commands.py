"""Time whole commands, start-up included, beside a pyradiomics script on the same cores.

    python -m benchmarks.commands

It needs the public data in LEPIDIC_TEST_DATA, pyradiomics, PostgreSQL and Redis.
"""

import os
import tempfile
from pathlib import Path

import pydicom

from benchmarks.timing import heading, metered, row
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
ORIGINAL = ("--profile", "original")  # the 107 features that the peer computes


def table(title: str) -> None:
    heading(title, "Command", "Wall seconds", "MB, in its largest process")


def ours(lepidic: Program, name: str, *arguments: object) -> None:
    row(f"`{name}`", *metered(["-m", "lepidic", *name.split(), *arguments], lepidic.environment))


def peer(cases: Path) -> None:
    script = [ROOT / "benchmarks/peer.py", cases, cases.with_name("peer.csv")]
    row("pyradiomics script", *metered(script))


def cohort(folder: Path, copies: int) -> tuple[Path, Path]:
    """The real nodules, each under `copies` patient IDs. Copies are for timing only."""
    source = DATA / "lidc_nodule_cohort"
    cases, labels = ["image,mask,patient,nodule"], ["patient,nodule,malignant"]
    for copy in range(copies):
        for case in read_csv(source / "MetadatabyNoduleMaxVoting.csv"):
            name, key = (
                "{patient_id}_R_{nodule_id}.nii.gz".format(**case),
                "{patient_id},{nodule_id}",
            )
            if (source / "image" / name).exists():
                key = f"{copy}-{key.format(**case)}"
                cases.append(f"{source}/image/{name},{source}/nodule_mask/{name},{key}")
                labels.append(f"{key},{case['Diagnosis_value']}")
    return save_table(folder / "cases.csv", *cases), save_table(folder / "labels.csv", *labels)


def main_job(lepidic: Program, cases: Path, labels: Path) -> None:
    ours(lepidic, "import cases", cases)
    ours(lepidic, "extract", *ORIGINAL)
    ours(lepidic, "export features", cases.with_name("features.csv"), *ORIGINAL)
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
    table("The demo, with the engine not yet compiled")
    os.environ["NUMBA_CACHE_DIR"] = str(folder / "numba")
    ours(Program(Settings(folder)), "demo", folder / "demo")
    limit_threads()  # the peer's too: its processes fill the cores

    table(f"{CHESTS} chest CTs of 133 slices, one nodule each")
    lepidic = Program(Settings(folder / "chests"))
    peer(chests(folder))
    ours(lepidic, "ingest", folder / "scans")
    ours(lepidic, "extract", *ORIGINAL)
    ours(lepidic, "export dicom", folder / "results")
    table("One of them")
    peer(save_table(folder / "one.csv", "image,mask", f"{CHEST / 'ct'},{CHEST_MASK}"))
    ours(lepidic, "features", CHEST / "ct", CHEST_MASK, *ORIGINAL)

    for copies in (1, 10):
        cases, labels = cohort(folder, copies)
        table(f"{725 * copies:,} nodule crops, on SQLite in local processes")
        peer(cases)
        main_job(Program(Settings(folder / f"local-{copies}")), cases, labels)
        table(f"{725 * copies:,} nodule crops, on PostgreSQL and Celery")
        with postgres(durable=True) as server, redis_server() as broker:
            lepidic = Program(Settings(folder / f"celery-{copies}", new_database(server), broker))
            with lepidic.worker():
                main_job(lepidic, cases, labels)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
