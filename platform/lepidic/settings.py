"""Where an installation keeps its data, and where its jobs run."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self


@dataclass(frozen=True)
class Settings:
    home: Path
    database_url: str | None = field(default=None, repr=False)  # URLs may hold passwords
    broker_url: str | None = field(default=None, repr=False)

    @classmethod
    def from_environment(cls, home: Path | None = None) -> Self:
        home = home or Path(os.environ.get("LEPIDIC_HOME") or "lepidic-home")
        return cls(
            home.expanduser().resolve(),
            os.environ.get("LEPIDIC_DATABASE_URL") or None,
            os.environ.get("LEPIDIC_BROKER_URL") or None,
        )
