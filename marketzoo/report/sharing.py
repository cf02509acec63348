"""A report gets passed on, so it holds no hidden seed, and nothing of where its records are kept."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from marketzoo.records import Record

HIDDEN = "_seed"
"""How the name of a hidden seed's setting ends."""

_NAMED_SEED = re.compile(rf"({HIDDEN}['\"]?(?:=|: | is ))\d+")
_FOLDERS = re.compile(
    r"(?<=['\"])/[^/'\"\n][^'\"\n]*/|(?<![^\s(\[=:,])(?:/|[A-Z]:\\)(?:[^\s/\\]+[/\\])+(?=\S)"
)
"""All of an absolute path but its last part. Only a quoted one is known to go on past a space."""


def shareable(value: Any) -> Any:
    """For settings, names and the program's own messages. What players and markets said stays as it is."""
    if isinstance(value, str):
        return _NAMED_SEED.sub(r"\1[hidden]", _FOLDERS.sub("", value))
    if isinstance(value, dict):
        return {name: shareable(inner) for name, inner in value.items() if not str(name).endswith(HIDDEN)}
    return list(map(shareable, value)) if isinstance(value, list | tuple) else value


def folders_of(records: Sequence[Record]) -> dict[Record, str]:
    """From the working folder if they are all in it, and otherwise from where their runs part."""
    folders, here = [record.folder.resolve() for record in records], Path.cwd()
    if here == here.parent or not all(folder.is_relative_to(here) for folder in folders):
        here = Path(os.path.commonpath([folder.parent.parent for folder in folders]))
    return {record: str(folder.relative_to(here)) for record, folder in zip(records, folders, strict=True)}
