"""Time the clinical measures and the shells on the synthetic scan's three nodules."""

import time
from collections.abc import Callable
from functools import partial

from workloads import CENTRES, GRID, nodule, render

from lepidic.features.measures import measure
from lepidic.features.regions import shell
from lepidic.imaging import Mask, Volume
from lepidic.imaging.grid import box_between

MARGIN = 36  # voxels: all that a 15 mm shell of lung reads
RUNS = 30


def least_cpu_ms(work: Callable[[], object]) -> float:
    times = []
    for _ in range(RUNS):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def main() -> None:
    print("| Nodule | Measures | 15 mm shell | Kept to lung |\n|---|---|---|---|")
    for diameter in CENTRES:
        whole = nodule(diameter)
        box = box_between(whole.start - MARGIN, whole.stop + MARGIN)
        volume = Volume(render(box), GRID.crop(box))
        mask = Mask.from_array(whole.within(box), volume.grid)
        around = partial(shell, volume, mask, 15, with_nodule=False)
        jobs = [partial(measure, volume, mask)]
        jobs += [partial(around, lung_only=lung_only) for lung_only in (False, True)]
        print(f"| {diameter} mm |", *(f"{least_cpu_ms(job):.1f} |" for job in jobs))


if __name__ == "__main__":
    main()
