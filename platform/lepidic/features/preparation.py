"""The settings for what happens to an image and its mask before any filter."""

from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, Field, field_validator

from lepidic.features.texture import Count, Number, Positive, Settings, Whole

MAX_PAD = 200  # voxels

Interpolator = Literal[
    "sitkNearestNeighbor",
    "sitkLinear",
    "sitkBSpline",
    "sitkGaussian",
    "sitkLabelGaussian",
    "sitkHammingWindowedSinc",
    "sitkCosineWindowedSinc",
    "sitkWelchWindowedSinc",
    "sitkLanczosWindowedSinc",
    "sitkBlackmanWindowedSinc",
]
INTERPOLATORS: tuple[Interpolator, ...] = get_args(Interpolator)
Spacing = Annotated[tuple[Annotated[Number, Field(ge=0)], ...], Field(min_length=3, max_length=3)]
Range = Annotated[
    tuple[Number, ...],
    Field(min_length=1, max_length=2),
    AfterValidator(lambda bounds: tuple(sorted(bounds))),
]


class Preparation(Settings):
    convention: Literal["pyradiomics", "ibsi"] = "pyradiomics"
    normalize: bool = False
    normalize_scale: Positive = 1.0
    remove_outliers: Positive | None = None
    """Standard deviations at which normalised values are clipped."""
    resampled_pixel_spacing: Spacing | None = None
    """Along x, y and z in mm. A 0 keeps that axis as it is."""
    interpolator: Interpolator | None = "sitkBSpline"
    alignment: Literal["image", "region"] = "image"
    """What the new grid is laid out from, in the `ibsi` convention."""
    pre_crop: bool = False
    pad_distance: Annotated[Whole, Field(le=MAX_PAD)] = 5
    resegment_range: Range | None = None
    resegment_mode: Literal["absolute", "relative", "sigma"] = "absolute"
    resegment_sigma: Positive | None = None
    """After the range, voxels this many standard deviations from the mean go too."""
    resegment_shape: bool = False
    minimum_dimensions: Annotated[Count, Field(le=3)] = Field(
        default=1, alias="minimumROIDimensions"
    )
    minimum_size: Count | None = Field(default=None, alias="minimumROISize")

    @field_validator("interpolator", mode="before")
    @classmethod
    def _by_number(cls, value: Any) -> Any:
        return dict(enumerate(INTERPOLATORS, 1)).get(value, value) if type(value) is int else value

    @property
    def ibsi(self) -> bool:
        return self.convention == "ibsi"

    @property
    def spacing(self) -> tuple[float, ...] | None:
        """To resample to, in array order. As in pyradiomics, no interpolator means none."""
        if self.interpolator and self.resampled_pixel_spacing:
            return self.resampled_pixel_spacing[::-1]
        return None

    @property
    def floor(self) -> float | None:
        """Where IBSI starts the unfiltered image's bins, if the settings fix that."""
        is_fixed = self.ibsi and self.resegment_mode == "absolute"
        return self.resegment_range[0] if is_fixed and self.resegment_range else None

    def without_effect(self) -> set[str]:
        """The fields that tune a step which does not run."""
        steps = {
            ("normalize_scale", "remove_outliers"): self.normalize,
            ("resampled_pixel_spacing", "interpolator", "alignment"): self.spacing,
            ("pre_crop",): not (self.spacing or self.ibsi),
            ("pad_distance",): (self.spacing or self.pre_crop) and not self.ibsi,
            ("resegment_mode",): self.resegment_range,
            ("resegment_shape",): self.resegment_range or self.resegment_sigma,
        }
        return {field for fields, runs in steps.items() if not runs for field in fields}
