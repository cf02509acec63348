import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from market_core import Json, UserError
from market_files import Output
from market_files.notices import counted
from marketzoo.chats import lines_of
from marketzoo.cli.options import OwnMarkets, load_markets
from marketzoo.cli.terminal import say
from marketzoo.records import Record, find_records
from marketzoo.records.manifest import FORMAT

CHATS_FILE = Output("a file of chats", rb'\A\{"messages": [^\n]*, "part": \d+\}\n')
NO_TEXT = "neither a model nor a tested player that reads only text had a seat"


def export(
    runs: Annotated[list[Path], typer.Argument(help="Folders that hold runs, at any depth.")],
    out: Annotated[Path, typer.Option(dir_okay=False, help="The file to write.")] = Path("chats.jsonl"),
    player: Annotated[list[str] | None, typer.Option(help="Keep this player's seats. Repeatable.")] = None,
    min_score: Annotated[float | None, typer.Option(help="Keep the seats that scored at least this.")] = None,
    clean: Annotated[bool, typer.Option("--clean", help="Keep the seats with no misconduct.")] = False,
    objects: Annotated[
        bool, typer.Option("--objects", help="Write calls' arguments as objects, as Transformers has them.")
    ] = False,
    market: OwnMarkets = None,
) -> None:
    """Write recorded episodes as chats for fine-tuning, with a line for each seat and episode."""
    load_markets(market)
    records, left_out, written = find_records(runs), Counter[tuple[str, str]](), 0
    with CHATS_FILE.replacing(out) as file:
        for line in _lines(records, objects, left_out):
            if player and line["player"] not in player:
                left_out["chat", f"the player is {line['player']}"] += 1
            elif min_score is not None and (line["score"] is None or line["score"] < min_score):
                left_out["chat", f"the score is under {min_score:g}"] += 1
            elif clean and line["conduct"] != {}:
                left_out["chat", "there is misconduct" if line["conduct"] else "the conduct is unknown"] += 1
            else:
                file.write(json.dumps(line).encode() + b"\n")
                written += 1
        reasons = [f"Left out {counted(count, noun)}: {why}." for (noun, why), count in left_out.items()]
        if not written:
            raise UserError("\n".join(["There is no chat to write.", *reasons]))
    say("\n".join([f"Wrote {counted(written, 'chat')} to {out}.", *reasons]))


def _lines(records: Sequence[Record], objects: bool, left_out: Counter[tuple[str, str]]) -> Iterator[Json]:
    for record in records:
        lines, why = [], NO_TEXT
        try:
            if record.manifest.format < FORMAT:
                why = f"marketzoo {record.manifest.release} did not record what its players were shown"
            elif not (record := Record(record.folder, record.manifest)).finished:  # a copy, to let it go
                why = "unfinished"
            else:
                lines = list(lines_of(record, objects))
        except UserError as error:  # the other episodes are still worth having
            why = str(error).rstrip(".")
        if not lines:
            left_out["episode", why] += 1
        yield from lines
