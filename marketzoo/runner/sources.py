"""Checksums of a user's code, so that a finished episode is never taken for that of an edited player."""

import ast
import inspect
import json
import site
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from market_core import fingerprint
from market_core.registry import BUILT_IN

OWN_PACKAGES = {"marketzoo", "market_core", "market_files", "market_agents", "market_wrappers"}


def checksum_of_modules(names: Iterable[str]) -> str | None:
    """Of these imported modules, and of all that they import from beside themselves."""
    files = {file for name in names for file in _files_of(name)}
    return fingerprint(b"".join(sorted(file.read_bytes() for file in files))) if files else None


def checksum_of_object(player: object) -> str:
    return fingerprint(json.dumps(_makeup(player)).encode())


def _makeup(thing: Any, depth: int = 10) -> Any:
    """Its code, and those of its constructor's arguments that it keeps under their own names."""
    if isinstance(thing, str | int | float):
        return thing
    if not depth or not (hasattr(thing, "act") or inspect.isfunction(thing)):
        return None
    code = thing if inspect.isfunction(thing) else type(thing)
    names = () if code is thing else inspect.signature(code).parameters
    kept = {name: _makeup(getattr(thing, name, None), depth - 1) for name in names}
    return [code.__qualname__, checksum_of_modules([code.__module__]) or _typed_in(code), kept]


def _typed_in(code: Any) -> list[str]:
    """A notebook has no file, but it keeps the text of each function."""
    with suppress(OSError):
        if code.__module__ == "__main__":
            members = vars(code).values() if inspect.isclass(code) else [code]
            return [inspect.getsource(each) for each in members if inspect.isfunction(each)]
    return []


def _files_of(module: str) -> set[Path]:
    file = getattr(sys.modules.get(module), "__file__", None)
    if _is_own(module) or not file or not file.endswith(".py") or not Path(file).is_file():
        return set()
    first = Path(file).resolve()
    root = first.parents[module.count(".") + (first.name == "__init__.py")]
    among_libraries = str(root) in (*site.getsitepackages(), site.getusersitepackages())
    within = root / module.partition(".")[0] if among_libraries else root
    found, waiting = set(), [first]
    while waiting:
        if (path := waiting.pop()) not in found:
            found.add(path)
            waiting += (each for each in _imported_by(path, root) if each.is_relative_to(within))
    return found


def _imported_by(path: Path, root: Path) -> Iterator[Path]:
    with suppress(SyntaxError):  # a file that is imported only inside a function may be half written
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from _files_named(root, [alias.name for alias in node.names])
            elif isinstance(node, ast.ImportFrom):
                names = [node.module or "", *(f"{node.module or ''}.{alias.name}" for alias in node.names)]
                yield from _files_named(path.parents[node.level - 1] if node.level else root, names)


def _files_named(folder: Path, modules: Iterable[str]) -> Iterator[Path]:
    for module in modules:
        stem = folder.joinpath(*module.split("."))
        if not _is_own(module):
            yield from filter(Path.is_file, [stem.with_suffix(".py"), stem / "__init__.py"])


def _is_own(module: str) -> bool:
    """The release and the market's version stand for these."""
    return module.partition(".")[0] in {*OWN_PACKAGES, *BUILT_IN.values()}
