"""A tool, declared once for models, MCP, the action space, validation and the manual."""

from collections.abc import Callable, Iterable

from market_core.arguments import REQUIRED, Argument, Fields
from market_core.calls import Json

Handler = Callable[..., Json | None]


class Tool:
    """`handler` carries a call out. It takes `Market.context(agent)`, then the checked arguments by name, and
    returns the result's fields, or None. Players are shown tools, so it must hold no state."""

    def __init__(self, name: str, help: str, *arguments: Argument, handler: Handler | None = None) -> None:
        self.handler = handler
        self.name = name
        self.help = help
        self.fields = Fields(name, help, arguments)

    def schema(self) -> Json:
        """The JSON schema of its arguments."""
        return self.fields.type_schema()

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(map(_signature, self.fields.arguments))})"


def _signature(argument: Argument) -> str:
    if argument.default is REQUIRED:
        return argument.name
    return f"{argument.name}?" if argument.omissible else f"{argument.name}={argument.default!r}"


def tools_table(tools: Iterable[Tool]) -> str:
    """The manual's table of tools, in Markdown."""
    return "\n".join(["| tool | what it does |", "|---|---|", *(f"| `{t!r}` | {t.help} |" for t in tools)])
