"""What to fit: a short file that is checked before any work starts."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_validator,
)

from lepidic.clinical.phases import Phase
from lepidic.documents import read_document
from lepidic.errors import InputError, about
from lepidic.text import listing

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).with_name("recipes").glob("*.yaml"))}

Patterns = Annotated[tuple[str, ...], Field(min_length=1)]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Impute(_Part):
    step: Literal["impute"]

    def __str__(self) -> str:
        return "missing values were replaced by the median"


class Log(_Part):
    step: Literal["log"]
    features: Patterns = ("*",)

    def __str__(self) -> str:
        return f"positive features matching {', '.join(self.features)} were log-transformed"


class Scale(_Part):
    step: Literal["scale"]

    def __str__(self) -> str:
        return "features were z-scored"


class Prune(_Part):
    step: Literal["prune"]
    correlation: Annotated[float, Field(gt=0, lt=1)]

    def __str__(self) -> str:
        return (
            f"of features correlated above {self.correlation:g}, "
            "the one with the highest ANOVA F was kept"
        )


class Anova(_Part):
    step: Literal["anova"]
    keep: PositiveInt

    def __str__(self) -> str:
        return f"up to {self.keep} features with the highest ANOVA F were selected"


Step = Annotated[Impute | Log | Scale | Prune | Anova, Field(discriminator="step")]


class Logistic(_Part):
    model: Literal["logistic"]
    C: Annotated[tuple[PositiveFloat, ...], Field(min_length=1, max_length=100)]
    """Inverse strengths of the ridge penalty. Among several, inner folds choose."""


class Recipe(_Part):
    name: str
    description: str = ""
    profile: str
    features: Patterns = ("*",)
    phase: Phase | None = None
    """With none, a study's unenhanced series is preferred, and an enhanced one will do."""
    steps: Annotated[tuple[Step, ...], Field(max_length=50)]
    classifier: Logistic

    @field_validator("steps")
    @classmethod
    def _scales(cls, steps: tuple[Step, ...]) -> tuple[Step, ...]:
        if not any(isinstance(step, Scale) for step in steps):
            raise ValueError("a penalty means something only on scaled features: add `step: scale`")
        return steps

    @classmethod
    def load(cls, name_or_path: str | Path) -> Self:
        path = BUILT_IN.get(str(name_or_path), Path(name_or_path))
        if not path.is_file():
            raise InputError(
                f"there is no recipe {str(path)!r}. Name a file, or one of {listing(BUILT_IN)}"
            )
        with about(path):
            settings = read_document(path)
            if not isinstance(settings, dict):
                raise InputError("it holds no settings. Start from a copy of a built-in recipe")
            try:
                recipe = cls.model_validate({"name": path.stem} | settings)
            except ValidationError as error:
                fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
                rule = fault["msg"].removeprefix("Value error, ").lower()
                rule = rule.replace("valid tuple", "list, in square brackets").replace(
                    "tuple", "list"
                )
                raise InputError(
                    f"{'.'.join(map(str, fault['loc']))}: {rule}. Compare it with a built-in recipe"
                ) from None
        if (beside := path.parent / recipe.profile).is_file():
            return recipe.model_copy(update={"profile": str(beside.resolve())})
        return recipe

    def columns(self, names: Sequence[str]) -> list[int]:
        """Where the recipe's features are among a profile's."""
        for pattern in self.features:
            if not matching(names, [pattern]):
                raise InputError(
                    f"the recipe {self.name} needs {pattern}, which the profile does not give. "
                    f"Name another profile, or leave out --profile to use {self.profile}"
                )
        columns = matching(names, self.features)
        chosen = [names[column] for column in columns]
        for step in self.steps:
            if isinstance(step, Log) and not matching(chosen, step.features):
                raise InputError(
                    f"the log step of the recipe {self.name} matches none of its features. "
                    "Correct its patterns, or remove it"
                )
        return columns


def matching(names: Sequence[str], patterns: Sequence[str]) -> list[int]:
    return [i for i, name in enumerate(names) if any(fnmatchcase(name, p) for p in patterns)]
