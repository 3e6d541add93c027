import pytest

from lepidic.errors import InputError
from lepidic.modeling.recipe import BUILT_IN, Recipe

TEXT = BUILT_IN["radiomics"].read_text()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_copy_is_the_same_recipe_under_its_files_name(tmp_path, encoding):
    (tmp_path / "mine.yaml").write_text(TEXT.replace("\n", "\r\n"), encoding=encoding)
    expected = Recipe.load("radiomics").model_copy(update={"name": "mine"})
    assert Recipe.load(tmp_path / "mine.yaml") == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TEXT.replace("keep:", "kep:"), "kep"),
        (TEXT.replace("step: scale", "step: smote"), "smote"),
        (TEXT.replace("0.95", "95"), "correlation"),
        (TEXT + "profile: other\n", "profile.* twice"),
        (TEXT + "features: []", "features: list should have at least 1"),
        (TEXT + "features: '*_glcm_*'", "square brackets"),
        (TEXT.replace("  - step: scale\n", ""), "add `step: scale`"),
        ("steps: [", "line 1"),
        ("", "no settings"),
    ],
)
def test_a_wrong_recipe_names_its_file_and_its_fault(tmp_path, text, cause):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"mine\.yaml: .*{cause}"):
        Recipe.load(tmp_path / "mine.yaml")
