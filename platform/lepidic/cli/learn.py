"""Commands that extract features, train models and score nodules."""

import math
from pathlib import Path
from typing import Annotated, Any

import typer

from lepidic.cli.options import (
    Accessions,
    Cohort,
    Engine,
    Engines,
    Home,
    Json,
    Label,
    NoWait,
    Patients,
    Profile,
    Site,
)
from lepidic.cli.output import finish, say, table
from lepidic.cli.running import running
from lepidic.services.outcome import Problem
from lepidic.text import count

app = typer.Typer()


@app.command()
def features(
    image: Annotated[Path, typer.Argument(help="A NIfTI or NRRD file, or a folder of DICOM.")],
    mask: Annotated[Path, typer.Argument(help="A NIfTI or NRRD mask, or a DICOM SEG.")],
    profile: Profile = None,
    engine: Engine = None,
    label: Label = None,
    as_json: Json = False,
) -> None:
    """Print the features of one image and mask, and store nothing."""
    from lepidic.features import ENGINE
    from lepidic.features.gaps import Gaps
    from lepidic.features.profile import Profile, default_profile
    from lepidic.services.loose_features import features_of_files

    chosen = Profile.load(profile or default_profile(engine), engine or ENGINE)
    vector = features_of_files(image, mask, chosen, label, engine or ENGINE)
    for line in Gaps([vector.missing]).lines():
        say(line)
    values = {
        name: None if math.isnan(value) else value for name, value in vector.as_dict().items()
    }
    rows = [
        {"feature": name, "value": "" if value is None else f"{value:.10g}"}
        for name, value in values.items()
    ]
    finish(as_json, values, table(rows))


@app.command()
def extract(
    profile: Profile = None,
    engine: Engine = None,
    cohort: Cohort = None,
    patients: Patients = None,
    site: Site = None,
    no_wait: NoWait = False,
    home: Home = None,
    as_json: Json = False,
) -> None:
    """Extract the features that accepted outlines still lack."""
    from lepidic.features import ENGINE
    from lepidic.features.profile import default_profile
    from lepidic.services.extraction import find_gaps, plan_extraction
    from lepidic.services.selection import Selection

    profile, selection = profile or default_profile(engine), Selection(cohort, patients or (), site)
    with running(home, no_wait) as (store, run):
        jobs = plan_extraction(store, profile, selection, engine or ENGINE)
        problems = run("Extracting", jobs)
        gaps = find_gaps(store, profile, selection, engine or ENGINE)
    for line in gaps.lines():
        say(line)
    done = 0 if no_wait else len(jobs) - len(problems)
    text = f"Extracted the features of {count(done, 'outline')}." if jobs else "Nothing is missing."
    document = {"jobs": len(jobs), "extracted": done, "missing": gaps.items(), "problems": problems}
    finish(as_json, document, "" if no_wait else text, problems)


@app.command()
def train(
    name: Annotated[str, typer.Argument(help="A name for the new model.")],
    recipe: Annotated[str, typer.Option(help="baseline, radiomics, or a recipe file.")],
    target: Annotated[
        str,
        typer.Option(help="subtype, three-class, invasive, iac, ais-mia, lepidic, or a column."),
    ],
    cohort: Cohort = None,
    site: Annotated[str | None, typer.Option(help="Only this site's patients.")] = None,
    profile: Annotated[str | None, typer.Option(help="In place of the recipe's profile.")] = None,
    engine: Annotated[Engines, typer.Option(help="What computes the features.")] = "builtin",
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Of folds and intervals.")] = 0,
    no_wait: NoWait = False,
    home: Home = None,
    as_json: Json = False,
) -> None:
    """Validate a recipe, fit and store a model, and write its report."""
    from lepidic.modeling.recipe import Recipe
    from lepidic.services.selection import Selection
    from lepidic.services.training import Training, plan_training, training_result

    training = Training(
        name, Recipe.load(recipe), target, Selection(cohort, site=site), profile, seed, engine
    )
    with running(home, no_wait) as (store, run):
        problems = run("Training", plan_training(store, training))
        result = training_result(store, name)
    if not (result["validation"] or problems or no_wait):
        problems = [Problem(f"model {name}", "another training took its name. Choose a new one")]
    finish(as_json, result | {"problems": problems}, _describe(result), problems)


@app.command()
def score(
    name: Annotated[str, typer.Argument(help="The model.")],
    cohort: Cohort = None,
    patients: Patients = None,
    accessions: Accessions = None,
    site: Site = None,
    no_wait: NoWait = False,
    home: Home = None,
    as_json: Json = False,
) -> None:
    """Predict the class of each nodule, on each of its scans."""
    from lepidic.services.scoring import count_predictions, plan_scoring
    from lepidic.services.selection import Selection

    selection = Selection(cohort, patients or (), site, accessions or ())
    with running(home, no_wait) as (store, run):
        problems = run("Scoring", plan_scoring(store, name, selection))
        predicted = count_predictions(store, name, selection)
    total = sum(predicted.values())
    classes = ", ".join(f"{number:,} as {each}" for each, number in predicted.items())
    text = f"{name} has scored {count(total, 'outline')}: {classes}."
    document = {"model": name, "scored": total, "predicted": predicted, "problems": problems}
    finish(as_json, document, "" if no_wait else text, problems)


def _describe(result: dict[str, Any]) -> str:
    if not (found := result["validation"]):
        return ""
    left_out = "".join(f"\nLeft out {n:,}: {reason}." for reason, n in found["left_out"].items())
    left_out += "".join(f"\n{line}" for line in found["missing"])
    return (
        "Trained {model} on {nodules:,} {kind} of {patients:,} patients.{reasons}\n"
        "AUC {auc:.3f} (95% interval {auc_low:.3f} to {auc_high:.3f}) in {folds} folds grouped by "
        "patient; size and mean HU alone give {baseline_auc:.3f}.\n"
        "Report: {report}"
    ).format(
        kind="synthetic nodules" if found["synthetic"] else "nodules",
        reasons=left_out,
        **found,
        **result,
    )
