"""The pyradiomics features that IBSI defines in the same way, and their names in pydicom.

Left out: axis lengths, whose covariance differs by convention; first-order features of HU, since
DICOM has IBSI's codes only for those of the binned histogram; and all of filtered images.
"""

from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

_SAME = {
    "shape": {
        "MeshVolume": "VolumeOfMesh",
        "VoxelVolume": "VolumeFromVoxelSummation",
        "SurfaceArea": "SurfaceAreaOfMesh",
        "SurfaceVolumeRatio": "SurfaceToVolumeRatio",
        "Maximum3DDiameter": "Maximum3DDiameterOfAMesh",
        "Sphericity": "Sphericity",
        "Compactness1": "Compactness1",
        "Compactness2": "Compactness2",
        "SphericalDisproportion": "SphericalDisproportion",
        "Elongation": "Elongation",
        "Flatness": "Flatness",
    },
    "firstorder": {
        "Entropy": "IntensityHistogramEntropy",
        "Uniformity": "IntensityHistogramUniformity",
    },
    "glcm": {
        "Autocorrelation": "AutocorrelationOfGLCM",
        "ClusterProminence": "ClusterProminenceOfGLCM",
        "ClusterShade": "ClusterShadeOfGLCM",
        "ClusterTendency": "ClusterTendencyOfGLCM",
        "Contrast": "ContrastOfGLCM",
        "Correlation": "CorrelationOfGLCM",
        "DifferenceAverage": "DifferenceAverageOfGLCM",
        "DifferenceEntropy": "DifferenceEntropyOfGLCM",
        "DifferenceVariance": "DifferenceVarianceOfGLCM",
        "Id": "InverseDifferenceOfGLCM",
        "Idm": "InverseDifferenceMomentOfGLCM",
        "Idmn": "NormalizedInverseDifferenceMomentOfGLCM",
        "Idn": "NormalizedInverseDifferenceOfGLCM",
        "Imc1": "FirstMeasureOfInformationCorrelationOfGLCM",
        "Imc2": "SecondMeasureOfInformationCorrelationOfGLCM",
        "InverseVariance": "InverseVarianceOfGLCM",
        "JointAverage": "JointAverageOfGLCM",
        "JointEnergy": "AngularSecondMomentOfGLCM",
        "JointEntropy": "JointEntropyOfGLCM",
        "MaximumProbability": "JointMaximumOfGLCM",
        "SumAverage": "SumAverageOfGLCM",
        "SumEntropy": "SumEntropyOfGLCM",
        "SumSquares": "JointVarianceOfGLCM",
    },
    "glrlm": {
        "GrayLevelNonUniformity": "GrayLevelNonuniformityInRuns",
        "GrayLevelNonUniformityNormalized": "NormalizedGrayLevelNonuniformityInRuns",
        "GrayLevelVariance": "GrayLevelVarianceInRuns",
        "HighGrayLevelRunEmphasis": "HighGrayLevelRunEmphasis",
        "LongRunEmphasis": "LongRunsEmphasis",
        "LongRunHighGrayLevelEmphasis": "LongRunHighGrayLevelEmphasis",
        "LongRunLowGrayLevelEmphasis": "LongRunLowGrayLevelEmphasis",
        "LowGrayLevelRunEmphasis": "LowGrayLevelRunEmphasis",
        "RunEntropy": "RunEntropy",
        "RunLengthNonUniformity": "RunLengthNonuniformity",
        "RunLengthNonUniformityNormalized": "NormalizedRunLengthNonuniformity",
        "RunPercentage": "RunPercentage",
        "RunVariance": "RunLengthVariance",
        "ShortRunEmphasis": "ShortRunsEmphasis",
        "ShortRunHighGrayLevelEmphasis": "ShortRunHighGrayLevelEmphasis",
        "ShortRunLowGrayLevelEmphasis": "ShortRunLowGrayLevelEmphasis",
    },
    "glszm": {
        "GrayLevelNonUniformity": "GrayLevelNonuniformityOfSizeZoneCounts",
        "GrayLevelNonUniformityNormalized": "NormalizedGrayLevelNonuniformityOfSizeZoneCounts",
        "GrayLevelVariance": "GrayLevelVarianceInSizeZones",
        "HighGrayLevelZoneEmphasis": "HighGrayLevelZoneEmphasis",
        "LargeAreaEmphasis": "LargeZoneEmphasis",
        "LargeAreaHighGrayLevelEmphasis": "LargeZoneHighGrayLevelEmphasis",
        "LargeAreaLowGrayLevelEmphasis": "LargeZoneLowGrayLevelEmphasis",
        "LowGrayLevelZoneEmphasis": "LowGrayLevelZoneEmphasis",
        "SizeZoneNonUniformity": "ZoneSizeNonuniformity",
        "SizeZoneNonUniformityNormalized": "NormalizedZoneSizeNonuniformity",
        "SmallAreaEmphasis": "SmallZoneEmphasis",
        "SmallAreaHighGrayLevelEmphasis": "SmallZoneHighGrayLevelEmphasis",
        "SmallAreaLowGrayLevelEmphasis": "SmallZoneLowGrayLevelEmphasis",
        "ZoneEntropy": "ZoneSizeEntropy",
        "ZonePercentage": "SizeZonePercentage",
        "ZoneVariance": "ZoneSizeVariance",
    },
    "gldm": {
        "DependenceEntropy": "DependenceCountEntropy",
        "DependenceNonUniformity": "DependenceCountNonUniformity",
        "DependenceNonUniformityNormalized": "DependenceCountNonUniformityNormalized",
        "DependenceVariance": "DependenceCountVariance",
        "GrayLevelNonUniformity": "GreyLevelNonUniformityOfNGLDM",
        "GrayLevelVariance": "GreyLevelVarianceOfNGLDM",
        "HighGrayLevelEmphasis": "HighGreyLevelCountEmphasis",
        "LargeDependenceEmphasis": "HighDependenceEmphasis",
        "LargeDependenceHighGrayLevelEmphasis": "HighDependenceHighGreyLevelEmphasis",
        "LargeDependenceLowGrayLevelEmphasis": "HighDependenceLowGreyLevelEmphasis",
        "LowGrayLevelEmphasis": "LowGreyLevelCountEmphasis",
        "SmallDependenceEmphasis": "LowDependenceEmphasis",
        "SmallDependenceHighGrayLevelEmphasis": "LowDependenceHighGreyLevelEmphasis",
        "SmallDependenceLowGrayLevelEmphasis": "LowDependenceLowGreyLevelEmphasis",
    },
    "ngtdm": {
        "Busyness": "BusynessOfNGTDM",
        "Coarseness": "CoarsenessOfNGTDM",
        "Complexity": "ComplexityOfNGTDM",
        "Contrast": "ContrastOfNGTDM",
        "Strength": "StrengthOfNGTDM",
    },
}

IBSI_CODES: dict[str, Code] = {
    f"original_{family}_{feature}": getattr(codes.IBSI, keyword)
    for family, features in _SAME.items()
    for feature, keyword in features.items()
}
