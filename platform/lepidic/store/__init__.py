"""The database and the file store."""

from lepidic.store.store import Store

__all__ = ["Store"]
