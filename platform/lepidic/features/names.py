"""The features of each family, with pyradiomics' names and in its order."""

FAMILIES = {
    family: tuple(names.split())
    for family, names in {
        "shape": """
            Elongation Flatness LeastAxisLength MajorAxisLength Maximum2DDiameterColumn
            Maximum2DDiameterRow Maximum2DDiameterSlice Maximum3DDiameter MeshVolume
            MinorAxisLength Sphericity SurfaceArea SurfaceVolumeRatio VoxelVolume""",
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
    }.items()
}

ON_REQUEST = {
    "shape": ("Compactness1", "Compactness2", "SphericalDisproportion"),
    "firstorder": ("StandardDeviation",),
}
"""Functions of other features, which a profile has only if it names them."""

DEFAULT_FEATURES = tuple(f"{family}_{name}" for family in FAMILIES for name in FAMILIES[family])
KNOWN_FEATURES = DEFAULT_FEATURES + tuple(
    f"{family}_{name}" for family in ON_REQUEST for name in ON_REQUEST[family]
)
