"""Read a settings file: YAML or JSON."""

import json
import reprlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from lepidic.errors import InputError

MAX_BYTES = 100_000


def read_document(path: Path) -> Any:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"it is over {MAX_BYTES:,} bytes, which no settings file is")
    is_json = path.suffix.lower() == ".json"
    try:
        if is_json:
            return json.loads(content, object_pairs_hook=_without_repeats)
        return yaml.load(content, _Loader)
    except InputError:
        raise
    except (UnicodeDecodeError, yaml.reader.ReaderError):
        raise InputError("it is not UTF-8 text. Save it as UTF-8") from None
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        cause = f"{line}{error.problem}"
    except ValueError as error:
        cause = str(error)
    except RecursionError:
        cause = "it is nested too deeply"
    raise InputError(f"it is not valid {'JSON' if is_json else 'YAML'} ({cause}). Correct it")


def _without_repeats(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Both parsers would keep the last of two entries with one name, and say nothing."""
    entries = {}
    for name, value in pairs:
        if name in entries:
            raise InputError(f"it gives {reprlib.repr(name)} twice. Keep one")
        entries[name] = value
    return entries


class _Loader(yaml.SafeLoader):
    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        _without_repeats((key.value, None) for key, _ in node.value if key.id == "scalar")
        return node
