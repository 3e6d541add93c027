"""The built-in engine: the features of one region."""

import itertools
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any

from numpy.typing import NDArray

from lepidic.features import filters, heterogeneity, shape
from lepidic.features.families import describe
from lepidic.features.image_types import ImageType
from lepidic.features.names import HETEROGENEITY, computed_as
from lepidic.features.profile import Profile
from lepidic.features.scene import Scene, prepare
from lepidic.features.texture import Texture
from lepidic.features.vector import Part, Undefined
from lepidic.imaging import Mask, VoxelSource
from lepidic.parallel import chunks

STACK_VALUES = 2**21  # images go to the families together, as far as this many values allow
Features = tuple[str, ...]


def region_features(source: VoxelSource, mask: Mask, profile: Profile) -> Part:
    """In the order of `profile.region_names`."""
    scene = prepare(source, mask, profile)
    outline, ibsi = scene.outline, profile.ibsi
    shapes = {
        "shape": lambda: shape.in_space(outline, ibsi),
        "shape2D": lambda: shape.in_plane(outline, profile.shape_2d_axis, ibsi),
    }
    parts = [Part.of(shapes[family], names) for family, names in _runs(profile.shape_features)]

    def treatment(entry: tuple[ImageType, Features]) -> tuple[Texture, Features, float | None]:
        kind, features = entry
        return kind.texture, features, profile.floor if kind.filter == "Original" else None

    for (texture, features, floor), entries in itertools.groupby(profile.image_features, treatment):
        images = (image for kind, _ in entries for image in filters.images(kind, scene, ibsi))
        for stack in chunks(images, max(STACK_VALUES // len(scene.values), 1)):
            parts += _of_images(stack, scene, features, texture, ibsi, floor)
    return Part.joined(parts)


def _of_images(
    images: list[NDArray[Any] | Undefined],
    scene: Scene,
    features: Features,
    texture: Texture,
    ibsi: bool,
    floor: float | None,
) -> Iterator[Part]:
    textures, others = _split(features)
    stack = [image for image in images if not isinstance(image, Undefined)]
    if stack and textures:
        values, reasons = describe(stack, scene.region, textures, texture, ibsi, floor)
    rows = itertools.count()
    for image in images:
        if isinstance(image, Undefined):
            yield Part.undefined(len(features), image)
            continue
        if textures:
            row = next(rows)
            yield Part(values[row], {n: why for (at, n), why in reasons.items() if at == row})
        for family, names in others:
            yield Part.of(partial(getattr(heterogeneity, family), image, scene.region), names)


@lru_cache
def _split(features: Features) -> tuple[Features, tuple[tuple[str, Features], ...]]:
    """Those of the grey-value families, and the runs of HeterogeneityCAD's, which follow them."""
    others = tuple(name for name in features if name.startswith(HETEROGENEITY))
    return tuple(map(computed_as, features[: len(features) - len(others)])), _runs(others)


@lru_cache
def _runs(features: Features) -> tuple[tuple[str, Features], ...]:
    """Each family in turn, with the names of its features."""
    runs = itertools.groupby((name.split("_") for name in features), lambda parts: parts[0])
    return tuple((family, tuple(name for _, name in run)) for family, run in runs)
