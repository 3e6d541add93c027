"""The features of each family, with pyradiomics' names and in its order."""

FAMILIES = {
    family: tuple(names.split())
    for family, names in {
        "shape": """
            Elongation Flatness LeastAxisLength MajorAxisLength Maximum2DDiameterColumn
            Maximum2DDiameterRow Maximum2DDiameterSlice Maximum3DDiameter MeshVolume
            MinorAxisLength Sphericity SurfaceArea SurfaceVolumeRatio VoxelVolume""",
        "shape2D": """
            Elongation MajorAxisLength MaximumDiameter MeshSurface MinorAxisLength Perimeter
            PerimeterSurfaceRatio PixelSurface Sphericity""",
        "firstorder": """
            10Percentile 90Percentile Energy Entropy InterquartileRange Kurtosis Maximum
            MeanAbsoluteDeviation Mean Median Minimum Range RobustMeanAbsoluteDeviation
            RootMeanSquared Skewness TotalEnergy Uniformity Variance""",
        "glcm": """
            Autocorrelation ClusterProminence ClusterShade ClusterTendency Contrast Correlation
            DifferenceAverage DifferenceEntropy DifferenceVariance Id Idm Idmn Idn Imc1 Imc2
            InverseVariance JointAverage JointEnergy JointEntropy MCC MaximumProbability
            SumAverage SumEntropy SumSquares""",
        "gldm": """
            DependenceEntropy DependenceNonUniformity DependenceNonUniformityNormalized
            DependenceVariance GrayLevelNonUniformity GrayLevelVariance HighGrayLevelEmphasis
            LargeDependenceEmphasis LargeDependenceHighGrayLevelEmphasis
            LargeDependenceLowGrayLevelEmphasis LowGrayLevelEmphasis SmallDependenceEmphasis
            SmallDependenceHighGrayLevelEmphasis SmallDependenceLowGrayLevelEmphasis""",
        "glrlm": """
            GrayLevelNonUniformity GrayLevelNonUniformityNormalized GrayLevelVariance
            HighGrayLevelRunEmphasis LongRunEmphasis LongRunHighGrayLevelEmphasis
            LongRunLowGrayLevelEmphasis LowGrayLevelRunEmphasis RunEntropy RunLengthNonUniformity
            RunLengthNonUniformityNormalized RunPercentage RunVariance ShortRunEmphasis
            ShortRunHighGrayLevelEmphasis ShortRunLowGrayLevelEmphasis""",
        "glszm": """
            GrayLevelNonUniformity GrayLevelNonUniformityNormalized GrayLevelVariance
            HighGrayLevelZoneEmphasis LargeAreaEmphasis LargeAreaHighGrayLevelEmphasis
            LargeAreaLowGrayLevelEmphasis LowGrayLevelZoneEmphasis SizeZoneNonUniformity
            SizeZoneNonUniformityNormalized SmallAreaEmphasis SmallAreaHighGrayLevelEmphasis
            SmallAreaLowGrayLevelEmphasis ZoneEntropy ZonePercentage ZoneVariance""",
        "ngtdm": "Busyness Coarseness Complexity Contrast Strength",
        "extruded": "Volume SurfaceArea SurfaceVolumeRatio",
        "renyi": "BoxCountingDimension InformationDimension CorrelationDimension",
        "clinical": """
            long_axis_mm short_axis_mm mean_diameter_mm volume_mm3 mean_hu largest_section_mean_hu
            mass_mg solid_volume_mm3 solid_diameter_mm consolidation_ratio nodule_type""",
    }.items()
}
OF_THE_MASK = ("shape", "shape2D")
HETEROGENEITY = ("extruded", "renyi")
OUR_FAMILIES = (*HETEROGENEITY, "clinical")

ON_REQUEST = {
    "shape": ("Compactness1", "Compactness2", "SphericalDisproportion"),
    "shape2D": ("SphericalDisproportion",),
    "firstorder": ("StandardDeviation",),
}
"""Functions of other features, which a profile has only if it names them."""

OURS_ON_REQUEST = {
    "shape": ("VoxelVolumeMl",),
    "firstorder": ("VoxelCount", "GrayLevels"),
    "glcm": ("HaralickCorrelation",),
    "gldm": ("GrayLevelNonUniformityNormalized",),
}
"""What the papers or IBSI have, and pyradiomics lacks."""

SYNONYMS = {
    "Dissimilarity": "DifferenceAverage",
    "Homogeneity1": "Id",
    "Homogeneity2": "Idm",
    "SumVariance": "ClusterTendency",
}
"""Older names in the GLCM, which pyradiomics accepts in a file but gives no value for."""


def _joined(families: dict[str, tuple[str, ...]]) -> tuple[str, ...]:
    return tuple(f"{family}_{name}" for family, names in families.items() for name in names)


DEFAULT_FEATURES = _joined(
    {name: names for name, names in FAMILIES.items() if name not in ("shape2D", *OUR_FAMILIES)}
)
OUR_FEATURES = _joined(OURS_ON_REQUEST | {name: FAMILIES[name] for name in HETEROGENEITY})
"""Those that only the built-in engine has."""
KNOWN_FEATURES = frozenset(
    _joined(FAMILIES) + _joined(ON_REQUEST | {"glcm": tuple(SYNONYMS)}) + OUR_FEATURES
)


def computed_as(name: str) -> str:
    """A name that ends in a family and a feature, with any synonym put right."""
    stem, _, feature = name.rpartition("_")
    return f"{stem}_{SYNONYMS.get(feature, feature)}"
