"""pyradiomics as the judge of our values."""

import logging
import warnings

import numpy as np
import pytest
import SimpleITK as sitk

from lepidic.features import Profile, extract

RELATIVE = 1e-6
# A value that is truly 0 comes out of pyradiomics as rounding error, or as the root of that.
ROUNDING = 1e-10
ROOT_OF_ROUNDING = 1e-6
ROOTS = ("LeastAxisLength", "MinorAxisLength", "Flatness", "Elongation", "MCC", "Imc2")


def pyradiomics(image, mask, parameters=None):
    """Its features of two SimpleITK images, given a parameter file's path or contents."""
    pytest.importorskip("radiomics")
    from radiomics.featureextractor import RadiomicsFeatureExtractor

    logging.getLogger("radiomics").setLevel(logging.CRITICAL)
    threads = sitk.ProcessObject.GetGlobalDefaultNumberOfThreads()
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)  # on small crops, more only wait
    try:
        with warnings.catch_warnings(action="ignore"):
            extractor = RadiomicsFeatureExtractor(*([parameters] if parameters else []))
            extractor.settings["additionalInfo"] = False
            found = extractor.execute(image, mask)
    finally:
        sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(threads)
    return {name: float(np.real(value)) for name, value in found.items()}


def differences(image, mask, parameters):
    """What pyradiomics leaves out, or refuses, must be missing here."""
    ours = extract(image, mask, Profile.from_parameters(parameters))
    try:
        theirs = pyradiomics(image, mask, parameters)
    except ValueError:
        theirs = {}
    assert [name for name in ours if name in theirs] == list(theirs)
    theirs = {name: theirs.get(name, np.nan) for name in ours}
    return disagreements(ours, without_empty_families(theirs))


def beyond_chance(found):
    """Where a direction's levels are exactly independent, its Imc2 and MCC are 0. pyradiomics may
    take the root of a rounding error below 0, and then leaves that direction out of its mean."""
    shares = [(n - lost) / n for n in range(2, 14) for lost in (1, 2) if lost < n]
    return {
        name: (ours, theirs)
        for name, (ours, theirs) in found.items()
        if not name.endswith(("_Imc2", "_MCC"))
        or not np.isclose(ours, np.multiply(theirs, shares), RELATIVE, 0).any()
    }


def without_empty_families(theirs):
    """With no pair or line of voxels, pyradiomics still gives a number for a few features."""
    empty = tuple(
        name.removesuffix(witness)
        for name, value in theirs.items()
        for witness in ("Contrast", "RunPercentage")
        if name.endswith(f"_{witness}") and np.isnan(value)
    )
    return {name: np.nan if name.startswith(empty) else value for name, value in theirs.items()}


def disagreements(ours, theirs):
    assert list(ours) == list(theirs)
    return {
        name: (ours[name], value)
        for name, value in theirs.items()
        if not _agree(ours[name], value, ROOT_OF_ROUNDING if name.endswith(ROOTS) else ROUNDING)
    }


def _agree(ours, theirs, zero):
    if np.isnan(ours) or np.isnan(theirs):
        return np.isnan(ours) and np.isnan(theirs)
    return abs(ours - theirs) <= RELATIVE * abs(theirs) or max(abs(ours), abs(theirs)) <= zero
