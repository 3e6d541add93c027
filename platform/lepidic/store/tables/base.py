"""What all tables share."""

import enum
import secrets
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar

from sqlalchemy import JSON, Double, Enum, MetaData, Text
from sqlalchemy.orm import DeclarativeBase, mapped_column

Key = Annotated[int, mapped_column(primary_key=True, sort_order=-1)]
Checksum = str
"""The SHA-256 that names a file in the file store."""


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: Text,
        float: Double,
        dict[str, Any]: JSON,
        list[Any]: JSON,
        # Plain text, so that a new member needs no migration.
        enum.StrEnum: Enum(
            enum.StrEnum,
            native_enum=False,
            length=32,
            values_callable=lambda members: [member.value for member in members],
        ),
    }


def now() -> datetime:
    """Times are stored in UTC, with no zone: SQLite keeps none."""
    return datetime.now(UTC).replace(tzinfo=None)


def new_pseudonym(prefix: str) -> str:
    """Random, so that nothing but the store links it to a person."""
    return f"{prefix}-{''.join(secrets.choice('23456789BCDFGHJKMNPQRSTVWXZ') for _ in range(10))}"
