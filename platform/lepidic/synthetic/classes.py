"""What nodules of each histology are like."""

from dataclasses import dataclass
from typing import NamedTuple

from lepidic.clinical.histology import Histology


class Spread(NamedTuple):
    mean: float
    sd: float


@dataclass(frozen=True)
class Published:
    """A column of table 2 in "Computer-Aided Diagnosis of Ground-Glass Opacity Nodules Using
    Open-Source Software for Quantifying Tumor Heterogeneity"."""

    nodules: int
    volume_mm3: Spread
    diameter_mm: Spread
    mean_hu: Spread
    variance: Spread
    minimum_hu: Spread
    maximum_hu: Spread


PUBLISHED = {
    Histology.AAH: Published(
        nodules=17,
        volume_mm3=Spread(300, 330),
        diameter_mm=Spread(11.01, 3.46),
        mean_hu=Spread(-642.1, 61.4),
        variance=Spread(8320, 4281),
        minimum_hu=Spread(-781.8, 54.2),
        maximum_hu=Spread(-335.5, 151.8),
    ),
    Histology.AIS: Published(
        nodules=73,
        volume_mm3=Spread(460, 570),
        diameter_mm=Spread(13.01, 4.97),
        mean_hu=Spread(-612.9, 85.4),
        variance=Spread(13085, 9034),
        minimum_hu=Spread(-797.8, 78.8),
        maximum_hu=Spread(-240.6, 174.7),
    ),
    Histology.MIA: Published(
        nodules=99,
        volume_mm3=Spread(980, 1360),
        diameter_mm=Spread(16.78, 7.06),
        mean_hu=Spread(-565.8, 86.0),
        variance=Spread(21238, 10731),
        minimum_hu=Spread(-767.3, 78.1),
        maximum_hu=Spread(-83.6, 179.2),
    ),
    Histology.IAC: Published(
        nodules=59,
        volume_mm3=Spread(1750, 1750),
        diameter_mm=Spread(22.21, 9.57),
        mean_hu=Spread(-463.7, 134.0),
        variance=Spread(33858, 16889),
        minimum_hu=Spread(-728.3, 115.0),
        maximum_hu=Spread(30.2, 147.6),
    ),
}
CLASSES = tuple(PUBLISHED)

# The rest is made up, for AAH, AIS, MIA and IAC in turn.
DOUBLING_DAYS = (2500, 1400, 850, 480)
DENSITY_GAIN_PER_YEAR = (0.01, 0.04, 0.08, 0.15)
SIGN_CHANCES = {
    "irregular": (0.15, 0.25, 0.45, 0.65),
    "unclear": (0.45, 0.35, 0.30, 0.25),
    "lobulation": (0.08, 0.18, 0.35, 0.60),
    "spiculation": (0.02, 0.06, 0.18, 0.45),
    "bubble_lucency": (0.05, 0.12, 0.22, 0.30),
    "air_bronchogram": (0.03, 0.10, 0.22, 0.45),
    "vascular_change": (0.10, 0.20, 0.40, 0.70),
    "pleural_attachment": (0.10, 0.14, 0.22, 0.38),
}
