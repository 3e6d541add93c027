"""Which features to compute, and with what settings."""

import hashlib
import json
import reprlib
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator

from lepidic.errors import InputError
from lepidic.features import parameter_file
from lepidic.features.names import DEFAULT_FEATURES, KNOWN_FEATURES

DEFAULT_PROFILE = "original"
BUILT_IN = {"original": "pyradiomics' 107 features of the unfiltered image, at its defaults"}
"""The name and description of each built-in profile."""

MAX_GREY_LEVELS = 4096  # all of 12-bit CT, in bins of 1 HU
MAX_DISTANCE = 10  # voxels; the directions grow with its square, to 1,201 here


def _not_yes_or_no(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("input should be a number")
    return value


Number = Annotated[float, Field(allow_inf_nan=False), BeforeValidator(_not_yes_or_no)]
Count = Annotated[int, Field(gt=0), BeforeValidator(_not_yes_or_no)]


class Profile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = DEFAULT_PROFILE
    label: Count | None = None
    """The mask's value in the region. None takes a mask's only label."""
    bin_width: Number = Field(default=25.0, gt=0)
    bin_count: Annotated[Count, Field(le=MAX_GREY_LEVELS)] | None = None
    """If given, the number of bins across the region's range, and `bin_width` is not used."""
    voxel_array_shift: Number = 0.0
    """Added to the values for Energy, TotalEnergy and RootMeanSquared."""
    distances: tuple[Annotated[Count, Field(le=MAX_DISTANCE)], ...] = (1,)
    """How many voxels away the neighbours are, for GLCM, GLDM and NGTDM."""
    features: tuple[str, ...] = Field(default=DEFAULT_FEATURES, min_length=1)
    """Each as family and name, such as `glcm_Contrast`."""

    @field_validator("distances")
    @classmethod
    def _as_a_set(cls, distances: tuple[int, ...]) -> tuple[int, ...]:
        if not distances:
            raise ValueError("input should hold a distance, such as [1]")
        return tuple(sorted(set(distances)))

    @field_validator("features")
    @classmethod
    def _known_and_once(cls, features: tuple[str, ...]) -> tuple[str, ...]:
        if unknown := set(features).difference(KNOWN_FEATURES):
            raise ValueError(f"there is no feature {min(unknown)}")
        return tuple(dict.fromkeys(features))

    @classmethod
    def load(cls, name_or_path: str | Path) -> Self:
        """A built-in profile, or the one that a pyradiomics parameter file describes."""
        if name_or_path in BUILT_IN:
            return cls(name=str(name_or_path))
        path = Path(name_or_path)
        try:
            return cls(name=path.stem, **parameter_file.read(path))
        except FileNotFoundError:
            cause = (
                "there is no such profile or file. "
                f"Give a pyradiomics parameter file, or one of: {', '.join(BUILT_IN)}"
            )
        except OSError as error:
            cause = f"it cannot be read ({error.strerror}). Give a pyradiomics parameter file"
        except ValidationError as error:
            fault = error.errors()[0]
            setting = parameter_file.SPELLING[str(fault["loc"][0])]
            rule = fault["msg"].removeprefix("Value error, ").replace("valid tuple", "list")
            cause = f"{setting} is {reprlib.repr(fault['input'])}: {rule.lower()}. Correct it"
        except InputError as error:
            cause = str(error)
        raise InputError(f"{path}: {cause}")

    @property
    def feature_names(self) -> tuple[str, ...]:
        return _feature_names(self.features)

    @property
    def digest(self) -> str:
        """The same for profiles that give a region the same names and values.

        Defaults are left out, so a setting that a later release adds changes no stored digest.
        The label is too: it picks the region, and has no say in that region's values.
        """
        unused = {"name", "label"} | ({"bin_width"} if self.bin_count else set())
        settings = self.model_dump(mode="json", exclude=unused, exclude_defaults=True)
        return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()


@lru_cache
def _feature_names(features: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(f"original_{feature}" for feature in features)
