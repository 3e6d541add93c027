"""The code and the UCUM unit of each measure and feature."""

import re

from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from lepidic.dicom.results import concepts
from lepidic.dicom.results.ibsi import IBSI_CODES

NO_UNITS = codes.UCUM.NoUnits
HU = codes.UCUM.HounsfieldUnit
MM = Code("mm", "UCUM", "millimeter")
MM2 = Code("mm2", "UCUM", "square millimeter")
MM3 = Code("mm3", "UCUM", "cubic millimeter")
MG = Code("mg", "UCUM", "milligram")
ARBITRARY = Code("[arb'U]", "UCUM", "arbitrary unit")

MEASURES = {
    "long_axis_mm": (codes.SCT.LongAxis, MM),
    "short_axis_mm": (codes.SCT.ShortAxis, MM),
    "mean_diameter_mm": (concepts.MEAN_DIAMETER, MM),
    "volume_mm3": (codes.SCT.Volume, MM3),
    "mean_hu": (codes.DCM.MeanAttenuationCoefficient, HU),
    "largest_section_mean_hu": (concepts.SECTION_MEAN, HU),
    "mass_mg": (concepts.MASS, MG),
    "solid_volume_mm3": (concepts.SOLID_VOLUME, MM3),
    "solid_diameter_mm": (concepts.SOLID_DIAMETER, MM),
    "consolidation_ratio": (concepts.CONSOLIDATION_RATIO, NO_UNITS),
}

_GREY_LEVEL = (
    r"\d+Percentile|M(in|ax)imum|Mean|Median|\w*Range|\w*Deviation|RootMeanSquared"  # first order
)
_REGION = re.compile(r"^((nodule-and-)?shell|largest-slice|solid-part)[^_]*_")
_TEXTURE = r"(glcm|glrlm|glszm|gldm|ngtdm)(-[^_]+)?"  # perhaps in one direction
# The first pattern that matches a feature's whole name, less its region, gives its unit. Most
# filters leave no HU, and a name that none matches may be a rate or come from a user's table.
_UNITS = {
    r".+_shape(2D)?_\w+Ratio": Code("/mm", "UCUM", "per millimeter"),
    r".+_shape_(Mesh|Voxel)Volume": MM3,
    r".+_shape_VoxelVolumeMl": Code("mL", "UCUM", "milliliter"),
    r".+_shape(2D)?_(SurfaceArea|(Mesh|Pixel)Surface)": MM2,
    r".+_shape(2D)?_(Maximum\w*Diameter(Slice|Column|Row)?|\w+AxisLength|Perimeter)": MM,
    rf"original_firstorder_({_GREY_LEVEL})": HU,
    r"original_firstorder_(Variance|Energy)": Code("[hnsf'U]2", "UCUM", "square Hounsfield unit"),
    r"original_firstorder_TotalEnergy": Code(
        "[hnsf'U]2.mm3", "UCUM", "square Hounsfield unit cubic millimeter"
    ),
    # The extruded body has the voxels for a base, and HU above air for a height. Its surface
    # adds areas to areas times HU, and so has no unit of its own.
    r"original_extruded_Volume": Code("[hnsf'U].mm3", "UCUM", "Hounsfield unit cubic millimeter"),
    rf".+_(firstorder|{_TEXTURE})_[A-Za-z]*Entropy": Code("bit", "UCUM", "bit"),
    r".+_firstorder_(Skewness|Kurtosis|Uniformity|VoxelCount|GrayLevels)": NO_UNITS,
    rf".+_(shape(2D)?|renyi|{_TEXTURE})_[A-Za-z0-9]+": NO_UNITS,
    r"(clinical_)?nodule_type": NO_UNITS,
    **{rf"(clinical_)?{name}": unit for name, (_, unit) in MEASURES.items()},
}


def feature_quantity(name: str) -> tuple[Code, Code]:
    """Its concept and its unit. An IBSI code would say that it is of the nodule itself."""
    plain = _REGION.sub("", name)
    units = (unit for pattern, unit in _UNITS.items() if re.fullmatch(pattern, plain))
    return IBSI_CODES.get(name) or concepts.named("F", name), next(units, ARBITRARY)
