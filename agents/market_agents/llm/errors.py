"""What can go wrong between us and a model."""

from market_core import UserError


class ProviderDown(UserError):
    """A provider's fault outlasted the retries. Nothing is lost: ask again later."""


class PromptCut(ProviderDown):
    """The server's own count shows that it dropped part of the prompt. Ask again once it no longer does."""


class UnusableReply(ProviderDown):
    """The server spoilt a reply, so the model can't be scored on it."""


class Refused(UserError):
    """The server will not take the request as it is. `faults` are those that were retried before."""

    def __init__(self, message: str, faults: tuple[str, ...] = (), reason: str = "") -> None:
        super().__init__(message)
        self.faults, self.reason = faults, reason


class ContextTooLong(Refused):
    """The request does not fit the model's context."""


class PromptFiltered(Refused):
    """The provider's content filter blocked the request."""


class BadAnswer(UserError):
    """The model kept answering in the wrong form, or a content filter blocked its answer."""


class Fault(Exception):
    """One failed attempt at a request, before anyone has decided what to do about it."""

    def __init__(self, text: str, status: int | None = None, retry_after: float = 0) -> None:
        super().__init__(f"HTTP {status}: {text}" if status else text)
        self.status = status
        self.retry_after = retry_after


class Garbled(Fault):
    """A response that is neither a reply nor an error. Its words may be the model's own."""
