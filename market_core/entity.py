"""The base of the immutable objects that a market in plain Python shares with its scripts."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Self

from msgspec import Struct, structs


class Entity(Struct, frozen=True, order=True, gc=False):
    """It serves a script as a named tuple does, and is several times quicker to make, copy and read.

    What is frozen all through can't be part of a cycle, so the garbage collector need not follow it.
    """

    if TYPE_CHECKING:

        def _replace(self, **changes: Any) -> Self: ...

    else:  # compiled functions, for these two are called all the time
        _replace = Struct.__replace__
        __bool__ = True.__bool__

    @property
    def _fields(self) -> tuple[str, ...]:
        return self.__struct_fields__

    def _asdict(self) -> dict[str, Any]:
        return structs.asdict(self)

    def __iter__(self) -> Iterator[Any]:
        return iter(structs.astuple(self))

    def __getitem__(self, place: int | slice) -> Any:
        return structs.astuple(self)[place]

    def __len__(self) -> int:
        return len(self.__struct_fields__)
