"""The images that features are taken from: the original, and what each filter makes of it."""

import itertools
from functools import cached_property
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, field_validator

from lepidic.features.texture import Count, NotYesOrNo, Positive, Texture, Whole

MAX_SIGMA_MM = 20
MAX_LEVEL = 5

Filter = Literal[
    "Original",
    "Wavelet",
    "LoG",
    "Square",
    "SquareRoot",
    "Logarithm",
    "Exponential",
    "Gradient",
    "LBP2D",
    "LBP3D",
]
FILTERS: tuple[Filter, ...] = get_args(Filter)
POINTWISE = ("Square", "SquareRoot", "Logarithm", "Exponential")
BY_DIRECTION = ("glcm", "glrlm")

_OWN_SETTINGS = {
    "Wavelet": {"wavelet", "level", "start_level", "wavelet_axes"},
    "LoG": {"sigma"},
    "Gradient": {"gradient_use_spacing"},
    "LBP2D": {"lbp_2d_radius", "lbp_2d_samples", "lbp_2d_method"},
    "LBP3D": {"lbp_3d_levels", "lbp_3d_radius", "lbp_3d_subdivision"},
}


class ImageType(Texture):
    filter: Filter = "Original"
    sigma: tuple[Annotated[int | float, Field(gt=0, le=MAX_SIGMA_MM), NotYesOrNo], ...] = ()
    """In mm. An int stays one, since pyradiomics names the images of 1 and 1.0 differently."""
    wavelet: str = "coif1"
    level: Annotated[Count, Field(le=MAX_LEVEL)] = 1
    start_level: Annotated[Whole, Field(le=MAX_LEVEL)] = Field(default=0, alias="start_level")
    wavelet_axes: Annotated[Count, Field(le=3)] = 3
    """At most how many axes the wavelet runs along, from x on."""
    gradient_use_spacing: bool = True
    lbp_2d_radius: Positive = Field(default=1.0, alias="lbp2DRadius")
    lbp_2d_samples: Count = Field(default=8, alias="lbp2DSamples")
    lbp_2d_method: Literal["default", "ror", "uniform", "var"] = Field(
        default="uniform", alias="lbp2DMethod"
    )
    lbp_3d_levels: Annotated[Count, Field(le=MAX_LEVEL)] = Field(default=2, alias="lbp3DLevels")
    lbp_3d_radius: Positive = Field(default=1.0, alias="lbp3DIcosphereRadius")
    lbp_3d_subdivision: Annotated[Whole, Field(le=MAX_LEVEL)] = Field(
        default=1, alias="lbp3DIcosphereSubdivision"
    )

    @field_validator("sigma")
    @classmethod
    def _each_once(cls, sigma: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(dict.fromkeys(sigma))

    @field_validator("wavelet")
    @classmethod
    def _known_wavelet(cls, name: str) -> str:
        import pywt

        if name not in pywt.wavelist(kind="discrete"):
            raise ValueError("input should be a discrete wavelet of PyWavelets, such as db2")
        return name

    @cached_property
    def texture(self) -> Texture:
        return Texture(**{name: getattr(self, name) for name in Texture.model_fields})

    @cached_property
    def axes(self) -> tuple[int, ...]:
        """The array axes that the wavelet runs along, in turn."""
        axes = [a for a in (2, 1, 0) if not (self.force_2d and a == self.force_2d_dimension)]
        return tuple(axes[: self.wavelet_axes])

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Of the images that it gives, as pyradiomics spells and orders them."""
        match self.filter:
            case "LoG":
                return tuple(f"log-sigma-{str(s).replace('.', '-')}-mm-3D" for s in self.sigma)
            case "Wavelet":
                low, *bands = map("".join, itertools.product("LH", repeat=len(self.axes)))
                stems = ["wavelet", *(f"wavelet{n}" for n in range(2, self.level + 1))]
                details = (f"{stem}-{band}" for stem in stems for band in bands)
                return (*details, f"{stems[-1]}-{low}")
            case "LBP2D":
                return ("lbp-2D",)
            case "LBP3D":
                return (*(f"lbp-3D-m{n + 1}" for n in range(self.lbp_3d_levels)), "lbp-3D-k")
        return (self.filter.lower(),)

    def expand(self, features: tuple[str, ...]) -> tuple[str, ...]:
        """The features that each of its images has: one for each direction, if it names angles."""
        steps = [f"-angle{angle}-offset{n}" for angle in self.angles for n in self.offsets]
        return tuple(
            feature.replace("_", f"{step}_")
            for family, members in itertools.groupby(features, lambda name: name.split("_")[0])
            for step, feature in itertools.product(
                steps if steps and family in BY_DIRECTION else [""], members
            )
        )

    def in_effect(self) -> dict[str, Any]:
        """The settings that are not at their defaults and that its filter reads, by alias."""
        unused = set().union(*(own for name, own in _OWN_SETTINGS.items() if name != self.filter))
        unused |= {"bin_width"} if self.bin_count else set()
        unused |= set() if self.force_2d else {"force_2d_dimension"}
        return self.model_dump(mode="json", by_alias=True, exclude=unused, exclude_defaults=True)
