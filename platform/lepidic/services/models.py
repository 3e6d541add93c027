"""Find a stored model."""

from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from lepidic.errors import InputError
from lepidic.store import Store
from lepidic.store.tables import Model
from lepidic.text import listing


def find_model(session: Session, name: str) -> Model:
    model = session.scalar(select(Model).filter_by(name=name))
    if model is None:
        names = listing(session.scalars(select(Model.name).order_by(Model.name)))
        remedy = f"Name one of {names}" if names else "Make one with `lepidic train`"
        raise InputError(f"there is no model {name!r}. {remedy}")
    if model.file is None:
        raise InputError(
            f"the training of {name!r} has not finished. Run `lepidic train` or `lepidic jobs wait`"
        )
    return model


def report_path(store: Store, name: str) -> Path:
    return store.home / "reports" / f"{name}.html"
