"""The `ibsi` convention against IBSI's reference values."""

import csv

import pytest
import SimpleITK as sitk

from lepidic.features import Profile
from lepidic.features.engine import compute, warm_up
from lepidic.features.names import KNOWN_FEATURES
from lepidic.features.scene import prepare
from lepidic.imaging.itk import from_sitk, select

TAGS = {
    ("shape", "morph"): """
        MeshVolume:volume VoxelVolume:vol_approx SurfaceArea:area_mesh SurfaceVolumeRatio:av
        Compactness1:comp_1 Compactness2:comp_2 SphericalDisproportion:sph_dispr
        Sphericity:sphericity Maximum3DDiameter:diam MajorAxisLength:pca_maj_axis
        MinorAxisLength:pca_min_axis LeastAxisLength:pca_least_axis Elongation:pca_elongation
        Flatness:pca_flatness""",
    ("firstorder", "stat"): """
        Mean:mean Variance:var Skewness:skew Kurtosis:kurt Median:median Minimum:min
        10Percentile:p10 90Percentile:p90 Maximum:max InterquartileRange:iqr Range:range
        MeanAbsoluteDeviation:mad RobustMeanAbsoluteDeviation:rmad Energy:energy
        RootMeanSquared:rms""",
    ("firstorder", "ih"): "Entropy:entropy Uniformity:uniformity",
    ("glcm", "cm"): """
        MaximumProbability:joint_max JointAverage:joint_avg SumSquares:joint_var
        JointEntropy:joint_entr DifferenceAverage:diff_avg DifferenceVariance:diff_var
        DifferenceEntropy:diff_entr SumAverage:sum_avg SumVariance:sum_var SumEntropy:sum_entr
        JointEnergy:energy Contrast:contrast Dissimilarity:dissimilarity Id:inv_diff
        Idn:inv_diff_norm Idm:inv_diff_mom Idmn:inv_diff_mom_norm InverseVariance:inv_var
        Correlation:corr Autocorrelation:auto_corr ClusterTendency:clust_tend
        ClusterShade:clust_shade ClusterProminence:clust_prom Imc1:info_corr1 Imc2:info_corr2""",
    ("glrlm", "rlm"): """
        ShortRunEmphasis:sre LongRunEmphasis:lre LowGrayLevelRunEmphasis:lgre
        HighGrayLevelRunEmphasis:hgre ShortRunLowGrayLevelEmphasis:srlge
        ShortRunHighGrayLevelEmphasis:srhge LongRunLowGrayLevelEmphasis:lrlge
        LongRunHighGrayLevelEmphasis:lrhge GrayLevelNonUniformity:glnu
        GrayLevelNonUniformityNormalized:glnu_norm RunLengthNonUniformity:rlnu
        RunLengthNonUniformityNormalized:rlnu_norm RunPercentage:r_perc GrayLevelVariance:gl_var
        RunVariance:rl_var RunEntropy:rl_entr""",
    ("glszm", "szm"): """
        SmallAreaEmphasis:sze LargeAreaEmphasis:lze LowGrayLevelZoneEmphasis:lgze
        HighGrayLevelZoneEmphasis:hgze SmallAreaLowGrayLevelEmphasis:szlge
        SmallAreaHighGrayLevelEmphasis:szhge LargeAreaLowGrayLevelEmphasis:lzlge
        LargeAreaHighGrayLevelEmphasis:lzhge GrayLevelNonUniformity:glnu
        GrayLevelNonUniformityNormalized:glnu_norm SizeZoneNonUniformity:zsnu
        SizeZoneNonUniformityNormalized:zsnu_norm ZonePercentage:z_perc GrayLevelVariance:gl_var
        ZoneVariance:zs_var ZoneEntropy:zs_entr""",
    ("ngtdm", "ngt"): """
        Coarseness:coarseness Contrast:contrast Busyness:busyness Complexity:complexity
        Strength:strength""",
    ("gldm", "ngl"): """
        SmallDependenceEmphasis:lde LargeDependenceEmphasis:hde LowGrayLevelEmphasis:lgce
        HighGrayLevelEmphasis:hgce SmallDependenceLowGrayLevelEmphasis:ldlge
        SmallDependenceHighGrayLevelEmphasis:ldhge LargeDependenceLowGrayLevelEmphasis:hdlge
        LargeDependenceHighGrayLevelEmphasis:hdhge GrayLevelNonUniformity:glnu
        GrayLevelNonUniformityNormalized:glnu_norm
        DependenceNonUniformity:dcnu DependenceNonUniformityNormalized:dcnu_norm
        GrayLevelVariance:gl_var DependenceVariance:dc_var DependenceEntropy:dc_entr""",
}
NOT_IN_IBSI = """
    shape_Maximum2DDiameterColumn shape_Maximum2DDiameterRow shape_Maximum2DDiameterSlice
    shape_VoxelVolumeMl firstorder_TotalEnergy firstorder_StandardDeviation firstorder_VoxelCount
    firstorder_GrayLevels glcm_MCC glcm_HaralickCorrelation glcm_Homogeneity1 glcm_Homogeneity2"""
PAIRS = [
    (family, *pair.split(":"), prefix)
    for (family, prefix), pairs in TAGS.items()
    for pair in pairs.split()
]

# Each way to gather a texture: our settings, and the ends of IBSI's tags by family.
IN_3D = dict.fromkeys(["szm", "ngt", "ngl"], "_3D") | dict.fromkeys(["morph", "stat", "ih"], "")
IN_SLICES = dict.fromkeys(["szm", "ngt", "ngl"], "_2_5D")
MERGED = {"weightingNorm": "no_weighting"}
AGGREGATIONS = [
    ({}, IN_3D | {"cm": "_3D_avg", "rlm": "_3D_avg"}),
    (MERGED, {"cm": "_3D_comb", "rlm": "_3D_comb"}),
    ({"force2D": True}, IN_SLICES | {"cm": "_2_5D_avg", "rlm": "_2_5D_avg"}),
    ({"force2D": True} | MERGED, {"cm": "_2_5D_comb", "rlm": "_2_5D_comb"}),
]

LINEAR = {"resampledPixelSpacing": [2, 2, 2], "interpolator": "sitkLinear"}
RANGE, OUTLIERS = {"resegmentRange": [-1000, 400]}, {"resegmentSigma": 3}
CONFIGURATIONS = {
    "digital_phantom": {"binWidth": 1},
    "config_C": LINEAR | RANGE | {"binWidth": 25},
    "config_D": LINEAR | OUTLIERS | {"binCount": 32},
    "config_E": LINEAR | RANGE | OUTLIERS | {"binCount": 32, "interpolator": "sitkBSpline"},
}


def phantom(data, name):
    folder = data / "reference" / "ibsi1"
    paths = (
        ("digital_phantom/phantom.nii.gz", "digital_phantom/mask.nii.gz")
        if name == "digital_phantom"
        else ("ct_phantom/nifti/image/phantom.nii.gz", "ct_phantom/nifti/mask/mask.nii.gz")
    )
    image, mask = (from_sitk(sitk.ReadImage(folder / path)) for path in paths)
    table = folder / "reference_values" / f"ibsi_1_reference_values_{name}.csv"
    with table.open(encoding="utf-8-sig") as file:
        return image, select(mask), {row["tag"]: row for row in csv.DictReader(file)}


def profile(name, **more):
    features = {family: [p[1] for p in PAIRS if p[0] == family] for family, _ in TAGS}
    setting = {"convention": "ibsi"} | CONFIGURATIONS[name] | more
    return Profile.from_parameters({"setting": setting, "featureClass": features})


def outside_tolerance(found, table):
    """IBSI gives three digits, so a tolerance of 0 means equal when rounded to those."""
    return {
        tag: (value, table[tag]["reference value"], table[tag]["tolerance"])
        for tag, value in found.items()
        if abs(value - (reference := float(table[tag]["reference value"])))
        > float(table[tag]["tolerance"])
        and float(f"{value:.3g}") != reference
    }


def test_each_of_our_features_is_compared_unless_ibsi_lacks_it():
    families = tuple(f"{family}_" for family, _ in TAGS)
    ours = {name for name in KNOWN_FEATURES if name.startswith(families)}
    assert ours - {f"{family}_{name}" for family, name, *_ in PAIRS} == set(NOT_IN_IBSI.split())
    assert len(PAIRS) == 108


@pytest.mark.parametrize("name", CONFIGURATIONS)
def test_every_feature_is_within_tolerance(data, name):
    image, mask, table = phantom(data, name)
    found = {}
    for setting, endings in AGGREGATIONS if name == "digital_phantom" else AGGREGATIONS[:2]:
        values = compute(image, mask, profile(name, **setting)).as_dict()
        found |= {
            f"{prefix}_{tag}{endings[prefix]}": values[f"original_{family}_{feature}"]
            for family, feature, tag, prefix in PAIRS
            if prefix in endings
        }
    assert len(found) == (267 if name == "digital_phantom" else 149)
    assert not outside_tolerance(found, table)


@pytest.mark.parametrize("name", ["config_C", "config_D", "config_E"])
def test_the_voxels_that_each_step_leaves(data, name):
    image, mask, table = phantom(data, name)
    warm_up()
    scene = prepare(image, mask, profile(name))
    found = {
        "int_mask_vox_count_init_roi": mask.voxels,
        "morph_mask_vox_count_interp_roi": scene.outline.voxels,
        "int_mask_vox_count_reseg_roi": scene.region.voxels,
        "int_mask_min_int_reseg_roi": scene.values.min(),
        "int_mask_max_int_reseg_roi": scene.values.max(),
    }
    assert not outside_tolerance(found, table)
