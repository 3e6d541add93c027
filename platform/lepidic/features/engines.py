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
    if not (names := lacking(profile, engine)):
        return
    if engine == ENGINE:
        raise InputError(
            f"the built-in engine does not support {names[0]}. "
            "Use `--engine pyradiomics`, or remove it"
        )
    raise InputError(
        f"pyradiomics does not support {names[0]}. "
        "Use the built-in engine, or another profile, such as `original`"
    )


def lacking(profile: "Profile", engine: str) -> list[str]:
    """What the profile asks for and the engine has not."""
    if engine == ENGINE:
        names = [str(image.filter) for image in profile.images if image.filter.startswith("LBP")]
        return names + ["symmetricalGLCM: false" for i in profile.images if not i.symmetrical_glcm]
    settings = profile.in_effect()
    for image in profile.images:
        settings |= image.in_effect()
    names = [f"{name}: {settings[name]}" for name in OUR_SETTINGS if name in settings]
    return names + [name for name in profile.features if name in OUR_FEATURES]
