"""Work that is put off until someone wants its answer, which for most feeds and summaries is never."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Later(Generic[T]):
    """`work(*facts)`, done at most once. It compares and prints as its answer.

    A view may hold one, so the facts must never change, and must be no secret from the view's trader.
    """

    __slots__ = ("_answer", "_facts", "_work")
    _answer: T

    def __init__(self, work: Callable[..., T], *facts: Any) -> None:
        self._work = work
        self._facts: tuple[Any, ...] | None = facts

    def get(self) -> T:
        if (facts := self._facts) is not None:
            self._answer, self._facts = self._work(*facts), None
        return self._answer

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Later) and self.get() == other.get()

    def __hash__(self) -> int:
        return hash(self.get())

    def __repr__(self) -> str:
        return repr(self.get())


NOTHING: Later[tuple[Any, ...]] = Later(tuple)
