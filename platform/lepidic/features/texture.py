"""The settings that turn one image's values into features."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)
from pydantic.alias_generators import to_camel

MAX_GREY_LEVELS = 4096  # all of 12-bit CT, in bins of 1 HU
MAX_DISTANCE = 10  # voxels; the directions grow with its square, to 1,201 here


def _not_yes_or_no(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("input should be a number")
    return value


def _as_a_set(values: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(sorted(set(values)))


NotYesOrNo = BeforeValidator(_not_yes_or_no)
Number = Annotated[float, Field(allow_inf_nan=False), NotYesOrNo]
Positive = Annotated[Number, Field(gt=0)]
Whole = Annotated[int, Field(ge=0), NotYesOrNo]
Count = Annotated[Whole, Field(gt=0)]
Distances = Annotated[
    tuple[Annotated[Count, Field(le=MAX_DISTANCE)], ...],
    Field(min_length=1),
    AfterValidator(_as_a_set),
]


class Settings(BaseModel):
    """A field's alias is its name in a parameter file."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", alias_generator=to_camel, populate_by_name=True
    )


class Texture(Settings):
    bin_width: Positive = 25.0
    bin_count: Annotated[Count, Field(le=MAX_GREY_LEVELS)] | None = None
    """If given, the number of bins across the region's range, and `bin_width` is not used."""
    voxel_array_shift: Number = 0.0
    """Added to the values for Energy, TotalEnergy and RootMeanSquared."""
    distances: Distances = (1,)
    """How many voxels away the neighbours are, for GLCM, GLDM and NGTDM."""
    force_2d: bool = Field(default=False, alias="force2D")
    force_2d_dimension: Annotated[Whole, Field(le=2)] = Field(default=0, alias="force2Ddimension")
    """The array axis that neighbours and wavelets do not cross, under `force_2d`."""
    weighting_norm: Literal["euclidean", "manhattan", "infinity", "no_weighting"] | None = None
    """If given, the directions' matrices are weighted and merged, for GLCM and GLRLM."""
    gldm_a: Whole = Field(default=0, alias="gldm_a")
    """By how many levels a neighbour may differ and still be dependent."""
    symmetrical_glcm: bool = Field(default=True, alias="symmetricalGLCM")
    angles: Annotated[tuple[Literal[0, 45, 90, 135], ...], AfterValidator(_as_a_set)] = ()
    """If given, GLCM and GLRLM come for each of these axial directions, and not as a mean."""
    offsets: Distances = (1,)
    """The steps along each angle, in voxels."""

    @model_validator(mode="after")
    def _offsets_have_angles(self) -> Self:
        if self.offsets != (1,) and not self.angles:
            raise ValueError("offsets are steps along angles. Add `angles: [0, 45, 90, 135]`")
        return self
