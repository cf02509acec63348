"""Why an episode ends before its last day."""

import errno
import traceback

from market_core import UserError
from market_core.calls import Json
from marketzoo.records.keys import scrubbed
from marketzoo.records.manifest import Manifest


class Diverged(UserError):
    """What happens now is not what the journal says happened."""


class OverBudget(UserError):
    """The next request to a model would go past `--max-cost`."""


def is_provider_down(error: BaseException) -> bool:
    return type(error).__name__ == "ProviderDown"


def explain(error: BaseException, manifest: Manifest) -> Json:
    """The journal's account of an error. A stop comes from outside; a failure is a fault in some code."""
    if isinstance(error, KeyboardInterrupt):
        status, message = "stopped", "Interrupted."
    elif isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        status, message = "stopped", f"The record can't be written: {error.strerror}. Make room on the disk."
    elif isinstance(error, UserError) or is_provider_down(error):
        status, message = "stopped", str(error)
    else:
        place = traceback.extract_tb(error.__traceback__)[-1]
        status, message = "failed", f"{type(error).__name__}: {error} ({place.filename}, line {place.lineno})"
    variables = (seating.options.get("api_key_env") for seating in manifest.seats.values())
    return {"status": status, "message": scrubbed(message, *variables)}
