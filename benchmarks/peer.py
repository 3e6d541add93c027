"""What a researcher writes today: SimpleITK reads, and pyradiomics extracts on all cores.

python benchmarks/peer.py CASES.csv OUT.csv

The table has the columns `image` and `mask`, and may name a parameter file under `parameters`.
"""

import csv
import logging
import multiprocessing
import sys
from pathlib import Path

import SimpleITK as sitk
from radiomics.featureextractor import RadiomicsFeatureExtractor


def features(case: dict[str, str]) -> dict[str, float]:
    logging.disable()
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    source = case["image"]
    is_series = Path(source).is_dir()
    image = sitk.ReadImage(
        sitk.ImageSeriesReader.GetGDCMSeriesFileNames(source) if is_series else source
    )
    mask = sitk.ReadImage(case["mask"])
    mask.CopyInformation(image)
    extractor = RadiomicsFeatureExtractor(*([case["parameters"]] if "parameters" in case else []))
    extractor.settings["additionalInfo"] = False
    return extractor.execute(image, mask)


if __name__ == "__main__":
    cases, out = map(Path, sys.argv[1:])
    with cases.open() as table, multiprocessing.Pool() as pool:
        rows = pool.map(features, list(csv.DictReader(table)))
    with out.open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
