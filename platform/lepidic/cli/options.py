"""The options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from lepidic.settings import Settings

if TYPE_CHECKING:
    from lepidic.store import Store

Home = Annotated[
    Path | None,
    typer.Option(help="The folder of the store.  [default: $LEPIDIC_HOME, or ./lepidic-home]"),
]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
NoWait = Annotated[bool, typer.Option("--no-wait", help="Queue the jobs and return.")]
Site = Annotated[str | None, typer.Option(help="The hospital that the patient IDs belong to.")]
Cohort = Annotated[str | None, typer.Option(help="Only the outlines of this cohort.")]
Patients = Annotated[
    list[str] | None, typer.Option("--patient", help="Only this patient ID. May be repeated.")
]
Accessions = Annotated[
    list[str] | None, typer.Option("--accession", help="Only this study. May be repeated.")
]
Profile = Annotated[
    str | None,
    typer.Option(help="A built-in profile, or a pyradiomics parameter file.  [default: standard]"),
]
Engines = Literal["builtin", "pyradiomics"]
Engine = Annotated[
    Engines | None,
    typer.Option(help="With pyradiomics, the default profile is `original`.  [default: builtin]"),
]
Label = Annotated[
    int | None, typer.Option(min=1, help="The nodule's value in a mask that has several.")
]


def open_store(home: Path | None, *, create: bool = False) -> "Store":
    from lepidic.store import Store

    return Store(Settings.from_environment(home), create=create)
