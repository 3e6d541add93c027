"""Which features to compute, of which regions and images, and with what settings."""

import hashlib
import json
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, ValidationError, field_validator, model_validator

from lepidic.clinical.nodule_types import SOLID_HU
from lepidic.documents import read_document
from lepidic.errors import InputError, about
from lepidic.features import parameter_file
from lepidic.features.engines import ENGINE, PYRADIOMICS, check_support
from lepidic.features.image_types import POINTWISE, ImageType
from lepidic.features.names import DEFAULT_FEATURES, HETEROGENEITY, KNOWN_FEATURES, OF_THE_MASK
from lepidic.features.preparation import INTERPOLATORS, Preparation
from lepidic.features.texture import Count, Number, Whole

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parent.glob("profiles/*.yaml"))}
DEFAULT_PROFILE = "standard"

NODULE = "nodule"
MAX_REGIONS = 20
MAX_SHELL_MM = 100
SHELL = re.compile(r"(?P<both>nodule-and-)?shell-(?P<width>\d+(\.\d+)?)mm")


def default_profile(engine: str | None) -> str:
    """pyradiomics has not the conventions of `standard`."""
    return "original" if engine == PYRADIOMICS else DEFAULT_PROFILE


class Profile(Preparation):
    name: str = "custom"
    label: Count | None = None
    """The mask's value in the nodule. None takes a mask's only label."""
    regions: tuple[str, ...] = Field(default=(NODULE,), min_length=1, max_length=MAX_REGIONS)
    shell_in_lung: bool = False
    solid_threshold: Number = SOLID_HU
    images: tuple[ImageType, ...] = (ImageType(),)
    features: tuple[str, ...] = DEFAULT_FEATURES
    """Each as family and name, such as `glcm_Contrast`."""
    shape_2d_axis: Annotated[Whole, Field(le=2)] = 0

    @field_validator("regions")
    @classmethod
    def _known_regions(cls, regions: tuple[str, ...]) -> tuple[str, ...]:
        for region in set(regions) - {NODULE, "largest-slice", "solid-part"}:
            if not (shell := SHELL.fullmatch(region)):
                raise ValueError(
                    "each should be nodule, largest-slice, solid-part, or like shell-15mm or "
                    "nodule-and-shell-15mm"
                )
            if not 0 < float(shell["width"]) <= MAX_SHELL_MM:
                raise ValueError(f"a shell should be over 0 and up to {MAX_SHELL_MM} mm wide")
        return tuple(dict.fromkeys(regions))

    @field_validator("features")
    @classmethod
    def _known_and_once(cls, features: tuple[str, ...]) -> tuple[str, ...]:
        if unknown := set(features) - KNOWN_FEATURES:
            raise ValueError(f"there is no feature {min(unknown)}")
        return tuple(dict.fromkeys(features))

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.feature_names:
            raise ValueError("it gives no feature. LoG needs a sigma, and shape2D needs force2D")
        if not self.ibsi:
            if self.alignment != "image":
                raise ValueError("alignment belongs to `convention: ibsi`. Add that, or remove it")
            return self
        lacking = ["normalize"] * self.normalize
        lacking += [image.filter for image in self.images if image.filter in POINTWISE]
        if lacking:
            raise ValueError(
                f"{lacking[0]} scales by voxels far from the nodule, which `convention: ibsi` "
                "never does. Remove one of the two"
            )
        if self.interpolator in INTERPOLATORS[3:]:
            raise ValueError(
                f"`convention: ibsi` has no {self.interpolator}. "
                f"Use one of: {', '.join(INTERPOLATORS[:3])}"
            )
        return self

    @classmethod
    def load(cls, name_or_path: str | Path, engine: str | None = ENGINE) -> Self:
        """A built-in profile, or a parameter file's. Refused if `engine` cannot compute it."""
        path = BUILT_IN.get(str(name_or_path), Path(name_or_path))
        with about(name_or_path):
            try:
                parameters = read_document(path)
            except FileNotFoundError:
                raise InputError(
                    "there is no such profile or file. "
                    f"Give a pyradiomics parameter file, or one of: {', '.join(BUILT_IN)}"
                ) from None
            except OSError as error:
                raise InputError(
                    f"it cannot be read ({error.strerror}). Give a pyradiomics parameter file"
                ) from None
            profile = cls.from_parameters(parameters, path.stem)
            if engine:
                check_support(profile, engine)
        return profile

    @classmethod
    def from_parameters(cls, parameters: Mapping[str, Any], name: str = "custom") -> Self:
        """From what a parameter file would hold."""
        try:
            return cls(name=name, **parameter_file.fields(parameters))
        except ValidationError as error:
            raise InputError(parameter_file.explain(error)) from None

    @cached_property
    def shape_features(self) -> tuple[str, ...]:
        return tuple(f for family in OF_THE_MASK for f in self._of_family(family))

    @cached_property
    def clinical_features(self) -> tuple[str, ...]:
        return self._of_family("clinical")

    @cached_property
    def image_features(self) -> tuple[tuple[ImageType, tuple[str, ...]], ...]:
        """Each image type that gives any, with the features of each of its images."""
        others = {*self.shape_features, *self.clinical_features}
        of_images = (name for name in self.features if name not in others)
        features = tuple(sorted(of_images, key=lambda name: name.startswith(HETEROGENEITY)))
        return tuple((kind, kind.expand(features)) for kind in self.images if features)

    @cached_property
    def region_names(self) -> tuple[str, ...]:
        """The features that each region has, by pyradiomics' names."""
        return tuple(f"original_{feature}" for feature in self.shape_features) + tuple(
            f"{image}_{feature}"
            for kind, features in self.image_features
            for image in kind.names
            for feature in features
        )

    @cached_property
    def qualified_names(self) -> tuple[str, ...]:
        """`feature_names`, with every region but the nodule itself named in front."""
        prefixes = ["" if region == NODULE else f"{region}_" for region in self.regions]
        names = (prefix + name for prefix in prefixes for name in self.region_names)
        return (*names, *self.clinical_features)

    @cached_property
    def feature_names(self) -> tuple[str, ...]:
        """Of a vector: each region's features in turn, then the nodule's clinical measures."""
        if len(self.regions) > 1:
            return self.qualified_names
        return self.region_names + self.clinical_features

    @property
    def has_filters(self) -> bool:
        return any(kind.filter != "Original" for kind, _ in self.image_features)

    def in_effect(self) -> dict[str, Any]:
        """The settings that are not at their defaults and have a say in the values, by alias."""
        unused = {"name", "label", "images", "features"} | self.without_effect()
        unused |= set() if self.has_filters else {"pre_crop"}
        unused |= set() if self.has_filters or self.spacing else {"pad_distance"}
        unused |= set() if any(map(SHELL.fullmatch, self.regions)) else {"shell_in_lung"}
        has_solid = self.clinical_features or "solid-part" in self.regions
        unused |= set() if has_solid else {"solid_threshold"}
        return self.model_dump(mode="json", by_alias=True, exclude=unused, exclude_defaults=True)

    @cached_property
    def digest(self) -> str:
        """The same for profiles that give a nodule the same names and values.

        Defaults are left out, so a setting that a later release adds changes no stored digest.
        The label is too: it picks the nodule, and has no say in that nodule's values.
        """
        settings = self.in_effect(), [image.in_effect() for image in self.images], self.features
        return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()

    def _of_family(self, family: str) -> tuple[str, ...]:
        return tuple(name for name in self.features if name.startswith(f"{family}_"))
