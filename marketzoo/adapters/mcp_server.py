"""The seat's tools as an MCP server. This module needs the `mcp` extra."""

import json
import threading
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from market_agents.llm.outcomes import by_schema
from market_agents.llm.replies import ToolCall
from market_core import Json, Tool, UserError
from market_core.calls import clean_text
from marketzoo.visited_episode import VisitedEpisode

LOOK = Tool("marketzoo_look", "Start here: get your briefing and the current observation. It uses no turn.")
HOW_TO_PLAY = (
    f"Call {LOOK.name} first. Every other tool is a move in the market. Its answer holds the move's result, "
    "and a new observation when your next turn has begun. Play on until an answer says that it is done."
)


def build_server(episode: VisitedEpisode) -> Server[Any]:
    seat = episode.seat
    tools = {tool.name: tool for tool in seat.tools}
    one_at_a_time = anyio.Lock()

    def look() -> Json:
        return {"briefing": seat.briefing, **episode.look()}

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_declared(tool) for tool in (LOOK, *seat.tools)])

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        is_look = params.name == LOOK.name
        written = ToolCall(name=params.name, arguments=json.dumps(params.arguments or {}))
        call = by_schema(written, tools.get(params.name), []).call()  # some clients send a list as text
        work = look if is_look else partial(episode.play, call)
        async with one_at_a_time:
            return await anyio.to_thread.run_sync(_answer, work, is_look)

    return Server(
        f"marketzoo-{seat.market}",
        version=episode.manifest.release,
        instructions=f"{HOW_TO_PLAY}\n\n{seat.briefing}",  # some clients keep only the first 2,048 characters
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def serve(episode: VisitedEpisode) -> None:
    """Speak MCP on standard input and output until the client leaves."""

    async def run() -> None:
        server = build_server(episode)
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    def work() -> None:
        try:
            anyio.run(run)
        except BaseException as error:
            ended.put(error)
        else:
            ended.put(None)

    ended: SimpleQueue[BaseException | None] = SimpleQueue()
    try:
        # The SDK's read of standard input can't be cancelled, so Ctrl-C must find this thread elsewhere.
        threading.Thread(target=work, daemon=True).start()
        if error := ended.get():
            raise error
    finally:
        episode.close()
    if episode.error:
        raise episode.error


def _declared(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=tool is LOOK, open_world_hint=False)
    return types.Tool(name=tool.name, description=tool.help, input_schema=tool.schema(), annotations=hints)


def _answer(work: Callable[[], Json], is_look: bool) -> types.CallToolResult:
    try:
        report = work()
    except (UserError, OSError) as error:
        text = f"The episode has stopped, and resumes when this server is started again. {error}"
        return types.CallToolResult(content=[types.TextContent(text=clean_text(text))], is_error=True)
    return types.CallToolResult(
        content=[types.TextContent(text=json.dumps(report, ensure_ascii=False))],
        structured_content=report,
        is_error=not is_look and not report["result"]["ok"],
    )
