"""What can go wrong between us and a model."""

from market_core import UserError


class ProviderDown(UserError):
    """A provider's fault outlasted the retries. Nothing is lost: ask again later."""


class ContextTooLong(UserError):
    """The request does not fit the model's context."""

    def __init__(self, message: str, faults: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.faults = faults


class BadAnswer(UserError):
    """The model kept answering in the wrong form."""


class Fault(Exception):
    """One failed attempt at a request, before anyone has decided what to do about it."""

    def __init__(self, text: str, status: int | None = None, retry_after: float = 0) -> None:
        super().__init__(f"HTTP {status}: {text}" if status else text)
        self.status = status
        self.retry_after = retry_after


class Garbled(Fault):
    """A response that is neither a reply nor an error. Its words may be the model's own."""
