"""pictologics 0.9 on the workloads. `engine.py` runs this in pictologics' own environment.

For each line of input, which names an .npz file, it prints a time in ms.

It computes by IBSI's conventions, so its values differ. Where the work differs, it has less:

- It has no square, square-root, logarithm or exponential image: 14 of the 18, or in 2-D 10 of 14.
- It merges directions before it computes GLCM and GLRLM features, and has no MCC. It gets neither
  GLDZM nor the histogram family, and so no entropy or uniformity.
- Of its shape features, the enclosing ellipsoid, the bounding boxes and those weighted by
  intensity are switched off. Shape is computed once.
- It resamples and filters only the box that pyradiomics does, and not its filters' full reach.
- A one-slice region comes as a one-slice image, so its LoG has no neighbouring slices to read.
- Its arrays are float64 and in its own order, and each image's first bin edge is known, before the
  clock starts. It is timed with and without its deduplication, and the better time counts.
"""

import itertools
import json
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from pictologics import Image, RadiomicsPipeline
from pictologics.features import morphology
from pictologics.preprocessing import resample_image

from benchmarks.timing import milliseconds

FAMILIES = ["intensity", "glcm", "glrlm", "glszm", "ngtdm", "ngldm"]
EXTRAS = ("_get_mvee_features", "_get_bounding_box_features", "_get_intensity_morphology_features")
PAD = 5

Steps = list[dict[str, Any]]


def step(name: str, **params: Any) -> dict[str, Any]:
    return {"step": name, "params": params}


def filters(parameters: dict[str, Any]) -> dict[str, Steps]:
    types, images = parameters["imageType"], {"original": []}
    for sigma in types.get("LoG", {}).get("sigma", ()):
        images[f"log-{sigma}"] = [step("filter", type="log", sigma_mm=sigma)]
    if "Wavelet" in types:
        across = "L" if parameters["setting"].get("force2D") else "LH"
        for band in map("".join, itertools.product("LH", "LH", across)):
            images[band] = [step("filter", type="wavelet", wavelet="coif1", decomposition=band)]
    return images


def resampled(image: Image, mask: Image, wanted: list[float] | None, pad: int) -> list[Image]:
    if not wanted:
        return [image, mask]
    spacing = tuple(new or old for new, old in zip(wanted, image.spacing, strict=True))
    ratio = np.divide(image.spacing, spacing)
    used = [np.flatnonzero(mask.array.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1))]
    region = tuple(
        slice(max(int(along[0] * by) - pad, 0), int(min((along[-1] + 1) * by + pad + 1, size * by)))
        for along, by, size in zip(used, ratio, image.array.shape, strict=True)
    )
    return [
        resample_image(each, spacing, interpolation=how, region=region)
        for each, how in ((image, "cubic"), (mask, "nearest"))
    ]


def extraction(path: str, deduplicate: bool) -> Callable[[], dict[str, Any]]:
    case = np.load(path)
    parameters, hu, labels = json.loads(str(case["parameters"])), case["image"], case["mask"]
    setting, images = parameters["setting"], filters(parameters)
    if setting.get("force2D"):
        hu, labels = (each[labels.any(axis=(1, 2))] for each in (hu, labels))
    image, mask = (
        Image(np.ascontiguousarray(each.T), tuple(case["spacing"].tolist()), (0.0, 0.0, 0.0))
        for each in (hu.astype(float), labels)
    )

    def runner(configurations: dict[str, Steps]) -> Callable[[], dict[str, Any]]:
        pipeline = RadiomicsPipeline(deduplicate, load_standard=False)
        for name, steps in configurations.items():
            pipeline.add_config(name, steps)
        spacing, pad = setting.get("resampledPixelSpacing"), PAD if len(images) > 1 else 0

        def run() -> dict[str, Any]:
            pipeline.clear_log()
            return pipeline.run(*resampled(image, mask, spacing, pad), config_names=list(images))

        return run

    first_order = step("extract_features", families=["intensity"])
    found = runner({name: [*steps, first_order] for name, steps in images.items()})()
    for name, steps in images.items():
        lowest = float(found[name]["minimum_intensity_1GSF"])
        families = FAMILIES if steps else ["morphology", *FAMILIES]
        steps.append(
            step("discretise", method="FBS", bin_width=setting["binWidth"], min_val=lowest)
        )
        steps.append(step("extract_features", families=families))
    run = runner(images)
    for name, values in run().items():  # it turns a failure into NaN, which would be quick
        if np.isnan(values[["mean_intensity_Q4LE", "contrast_ACUI"]]).any():
            raise RuntimeError(f"pictologics failed on the image {name}")
    return run


if __name__ == "__main__":
    for extra in EXTRAS:
        setattr(morphology, extra, lambda *_, **__: {})
    for line in sys.stdin:
        both = (extraction(line.strip(), deduplicate) for deduplicate in (False, True))
        print(min(milliseconds([run]) for run in both), flush=True)
