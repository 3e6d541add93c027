"""Files named by their checksum."""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class FileStore:
    root: Path

    def path(self, checksum: str) -> Path:
        return Path(self.location(checksum))

    def location(self, checksum: str) -> str:
        """A tenth of the cost of a `Path`, which tells over the slices of a scan."""
        return f"{self.root}/{checksum[:2]}/{checksum}"

    def put(self, content: bytes) -> str:
        with self.batch() as batch:
            return batch.put(content)

    @contextmanager
    def batch(self) -> Iterator["Batch"]:
        """Every file put is durable when the block ends. Syncing them together is far cheaper."""
        batch = Batch(self)
        try:
            yield batch
            batch.commit()
        finally:
            for draft in batch.drafts.values():
                draft.unlink(missing_ok=True)


@dataclass
class Batch:
    store: FileStore
    drafts: dict[Path, Path] = field(default_factory=dict)
    folders: set[Path] = field(default_factory=set)

    def put(self, content: bytes) -> str:
        checksum = hashlib.sha256(content).hexdigest()
        path = self.store.path(checksum)
        self.folders.add(path.parent)  # whoever else wrote it may not have synced its name yet
        if path not in self.drafts and not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".draft-")
            self.drafts[path] = Path(name)
            with os.fdopen(descriptor, "wb") as draft:
                draft.write(content)
        return checksum

    def commit(self) -> None:
        # Content first, then names: a file that has its name is whole, even after a power cut.
        _sync(self.drafts.values())
        while self.drafts:
            path, draft = self.drafts.popitem()
            draft.replace(path)
        if self.folders:
            _sync([*self.folders, self.store.root])


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that takes the place of `path` once it is whole. Only its owner can read it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".draft-")
    os.close(descriptor)
    draft = Path(name)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _sync(paths: Iterable[Path]) -> None:
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
