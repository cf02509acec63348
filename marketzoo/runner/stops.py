"""Why an episode ends before its last day."""

import errno
import os
import re
import sys
import traceback
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from market_core import UserError
from market_core.keys import scrubbed
from market_files import Busy
from marketzoo.records.journal import Journal, encode
from marketzoo.records.manifest import Manifest

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Diverged(UserError):
    """What happens now is not what the journal says happened."""


class OverBudget(UserError):
    """The next request to a model would go past `--max-cost`."""


@dataclass(frozen=True)
class Halt:
    status: Literal["stopped", "failed"]
    """A stop comes from outside, and a failure from a fault in some code. Both can be resumed."""
    message: str
    lasting: bool = False
    """Whether the same line-up's other seeds would meet it too."""
    traceback: str = field(default="", compare=False)


def halt_of(error: BaseException, manifest: Manifest) -> Halt:
    variables = [seating.options.get("api_key_env") for seating in manifest.seats.values()]
    message = scrubbed(str(error), *variables)
    if isinstance(error, KeyboardInterrupt):
        return Halt("stopped", "Interrupted.")
    if isinstance(error, OSError) and error.errno in NO_ROOM:
        return Halt("stopped", f"The record can't be written: {error.strerror}. Make room on the disk.", True)
    if isinstance(error, UserError):
        return Halt("stopped", message, lasting=not isinstance(error, Diverged | Busy))
    place = traceback.extract_tb(error.__traceback__)[-1]
    message = f"{type(error).__name__}: {message} ({Path(place.filename).name}, line {place.lineno})"
    return Halt("failed", message, traceback=scrubbed("".join(traceback.format_exception(error)), *variables))


def note_halt(journal: Journal, when: Mapping[str, int], halt: Halt) -> None:
    words = (
        {"message": halt.message, "traceback": halt.traceback}
        if halt.traceback
        else {"message": halt.message}
    )
    entry = {"type": "stop", **when, "status": halt.status}
    with suppress(OSError, ValueError):  # the journal itself may be what has failed
        journal.append(encode(entry | {name: _with_relative_paths(text) for name, text in words.items()}))


def _with_relative_paths(text: str) -> str:
    """Records get shared, and a machine's folders name its user."""
    folders = {str(Path(each).absolute()) for each in (*sys.path, ".", str(Path.home()))} - {os.sep}
    for folder in sorted(folders, key=len, reverse=True):
        text = re.sub(rf"(?<![\w.:/-]){re.escape(folder + os.sep)}", "", text)
    return re.sub(r'(?<=File ")(/|\w:\\)[^"]*[/\\]', "", text)
