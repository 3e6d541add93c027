"""A profile's place in the store."""

from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from lepidic.errors import InputError
from lepidic.features import ENGINE, ENGINE_VERSION, Profile
from lepidic.features.profile import BUILT_IN
from lepidic.store.tables import FeatureSet


def feature_set(session: Session, name_or_path: str) -> FeatureSet:
    """For a built-in profile, a file, or the name of a file that was used before."""
    profile = _profile(session, name_or_path)
    identity = {
        "profile_digest": profile.digest,
        "engine": ENGINE,
        "engine_version": ENGINE_VERSION,
    }
    if stored := session.scalar(select(FeatureSet).filter_by(**identity)):
        return stored
    new = FeatureSet(
        profile_name=profile.name,
        profile=profile.model_dump(mode="json"),
        names=list(profile.feature_names),
        **identity,
    )
    session.add(new)
    session.flush()
    return new


def require_current(features: FeatureSet) -> None:
    if (features.engine, features.engine_version) != (ENGINE, ENGINE_VERSION):
        raise InputError(
            f"it needs version {features.engine_version} of the {features.engine} engine, and this "
            f"program has version {ENGINE_VERSION}. Train the model again, or use that version"
        )


def _profile(session: Session, name: str) -> Profile:
    if name not in BUILT_IN and not Path(name).exists():
        stored = session.scalars(select(FeatureSet).filter_by(profile_name=name))
        versions = {each.profile_digest: each.profile for each in stored}
        if len(versions) > 1:
            raise InputError(f"{len(versions)} stored profiles are called {name!r}. Name the file")
        if versions:
            return Profile.model_validate(versions.popitem()[1])
    return Profile.load(name)
