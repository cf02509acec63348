"""Recorded seats as chats for fine-tuning, in the shapes of Chat Completions."""

import json
from collections.abc import Iterator
from dataclasses import replace

from market_agents import make_player
from market_agents.llm import LLMPlayer, Shown
from market_agents.llm.conversations import chat_tools, exchange, in_chat_form
from market_agents.llm.memory import Step
from market_agents.llm.modes import repaired
from market_agents.llm.rehearsal import Rehearsal
from market_agents.llm.replies import Reply, ToolCall
from market_core import Call, Json, Player, Recorder, Turn, UserError
from marketzoo.records import Record
from marketzoo.runner.episode import replaying
from marketzoo.runner.episode_loop import RecordedLoop, rules_of
from marketzoo.stats.conduct import conduct_by_seat, summed


def lines_of(record: Record, objects: bool = False) -> Iterator[Json]:
    """For each chat of a finished episode. With `objects`, a call's arguments are not a string of JSON."""
    manifest = record.manifest
    chats = {agent: list(_as_recorded(record, agent)) for agent in manifest.seats}
    for agent in manifest.tested:
        seating = manifest.seats[agent]
        if not chats[agent] and seating.reads_text and not seating.is_model:
            chats[agent] = [_retold(record, agent)]
    speakers = tuple(agent for agent in chats if chats[agent])
    conduct = conduct_by_seat(record, speakers)
    for agent in speakers:
        for part, chat in enumerate(chats[agent]):
            if replies := [place for place, each in enumerate(chat.messages) if each["role"] == "assistant"]:
                yield {
                    "messages": [_for_templates(each, objects) for each in chat.messages[: replies[-1] + 1]],
                    "tools": chat.tools,
                    "score": None if (score := record.score(agent)) is None else float(score),
                    "conduct": summed([conduct.get(agent)]),
                    "market": manifest.market_name,
                    "condition": manifest.condition,
                    "seed": manifest.seed,
                    "seat": agent,
                    "player": manifest.seats[agent].player,
                    "part": part,
                }


def _for_templates(message: Json, objects: bool) -> Json:
    """Many chat templates fail on a content of None."""
    message = message | {"content": message["content"] or ""}
    if objects and "tool_calls" in message:
        message["tool_calls"] = [
            call | {"function": call["function"] | {"arguments": json.loads(call["function"]["arguments"])}}
            for call in message["tool_calls"]
        ]
    return message


def _as_recorded(record: Record, agent: str) -> Iterator[Shown]:
    """A model's last request with its reply, and likewise the last one before each summary."""
    since = record.manifest.seats[agent].since
    own = (each for each in record.prompts(agent) if each[0].kind == "reply" and each[0].day >= since)
    replies = ((Reply.model_validate(note.data), shown) for note, shown in own)
    used = [
        (r, shown) for r, shown in replies if not (r.overflow or r.filtered or r.prompt_cut or r.unusable)
    ]
    for place, (reply, shown) in enumerate(used, 1):
        if place == len(used) or not used[place][1].goes_on_from(shown):
            ids = [call["id"] for message in shown.messages for call in message.get("tool_calls", ())]
            earlier = Step("", reply, [ToolCall(id=each, name="", arguments="") for each in ids])
            calls = repaired(reply.playable, [earlier]) if shown.tools else []
            yield Shown(shown.messages + in_chat_form([exchange(reply, calls)]), shown.tools)


class _OnRecord(Player):
    """Makes the calls that are in the journal."""

    reads = frozenset[str]()

    def __init__(self, loop: RecordedLoop) -> None:
        self._loop = loop

    def act(self, turn: Turn) -> Call:
        return self._loop.cursor.recorded_calls(self._loop.market.awake())[self.seat.agent]


def _retold(record: Record, agent: str) -> Shown:
    """The conversation in which a model would have made the seat's calls. It takes a replay."""
    seating, teller = record.manifest.seats[agent], None
    for loop in replaying(record):
        if not teller and loop.market.day >= seating.since:
            loop.players[agent] = teller = _teller(record, agent, loop)
    if teller and agent not in loop.players:  # the loop unseats a player that parts from the journal
        raise UserError(f"{seating.player} no longer makes the calls that it recorded.")
    return Shown(in_chat_form(teller.conversation()), chat_tools(teller.seat.tools)) if teller else Shown()


def _teller(record: Record, agent: str, loop: RecordedLoop) -> LLMPlayer:
    """A scenario's script has replies of its own. Any other player has only calls, so each is a reply."""
    name = record.manifest.seats[agent].player
    seat = replace(loop.seat(agent, LLMPlayer.reads), recorder=Recorder())
    teller = make_player(name, rules_of(record.manifest)) if name.startswith("scenario:") else None
    if not isinstance(teller, LLMPlayer):
        teller, seat = Rehearsal(_OnRecord(loop)), replace(seat, replies=None, one_reply_per_period=False)
    teller.reset(seat, 0)
    return teller
