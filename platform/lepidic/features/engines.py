"""The two engines: their versions, and what each of them lacks."""

import importlib.metadata
import importlib.util
from functools import cache
from typing import TYPE_CHECKING

from lepidic.errors import InputError
from lepidic.features.names import OUR_FEATURES

if TYPE_CHECKING:
    from lepidic.features.profile import Profile

ENGINE = "builtin"
PYRADIOMICS = "pyradiomics"
ENGINES = (ENGINE, PYRADIOMICS)

VERSION = "2"
"""Changes only when values change: a model refuses vectors of another version."""

OUR_SETTINGS = ("convention", "resegmentSigma", "angles", "waveletAxes")


@cache
def version(engine: str) -> str:
    """Regions and clinical measures are ours in both engines, so ours is part of each version."""
    if engine == ENGINE:
        return VERSION
    if not importlib.util.find_spec("radiomics"):
        raise InputError(
            "pyradiomics is not installed. Install the extra `lepidic[pyradiomics]`, "
            "or use the built-in engine, which gives the same values"
        )
    package = importlib.metadata.packages_distributions()["radiomics"][0]
    return f"{importlib.metadata.version(package)}+{VERSION}"


def check_support(profile: "Profile", engine: str) -> None:
    if engine not in ENGINES:
        raise InputError(f"there is no engine {engine!r}. Use one of: {', '.join(ENGINES)}")
    if engine == ENGINE:
        for image in profile.images:
            if image.filter.startswith("LBP") or not image.symmetrical_glcm:
                lacking = image.filter if image.symmetrical_glcm else "symmetricalGLCM: false"
                raise InputError(
                    f"the built-in engine does not support {lacking}. "
                    "Use `--engine pyradiomics`, or remove it"
                )
        return
    settings = profile.in_effect()
    for image in profile.images:
        settings |= image.in_effect()
    ours = [f"{name}: {settings[name]}" for name in OUR_SETTINGS if name in settings]
    ours += [name for name in profile.features if name in OUR_FEATURES]
    if ours:
        raise InputError(
            f"pyradiomics does not support {ours[0]}. "
            "Use the built-in engine, or another profile, such as `original`"
        )
