"""A fitted pipeline as bytes that cannot run code."""

import skops.io
from sklearn.pipeline import Pipeline

from lepidic.modeling.steps import BestByAnova, LogOfPositive

TRUSTED = ["numpy.dtype", BestByAnova, LogOfPositive]


def to_bytes(pipeline: Pipeline) -> bytes:
    return skops.io.dumps(pipeline)


def from_bytes(content: bytes) -> Pipeline:
    return skops.io.loads(content, trusted=TRUSTED)
