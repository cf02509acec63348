"""`marketzoo seat start`. It is apart from the other commands, which load far less."""

import typer

from marketzoo.cli import running
from marketzoo.cli.options import Assignments, MarketName, OfferedSeat, Seed, parse_assignments
from marketzoo.cli.seat import relay
from marketzoo.mcp_seat.episode import offer_seat
from marketzoo.runner import Budget
from marketzoo.runner.folders import check_same_episode, has_begun, is_finished, under_recorded_rules, writing
from marketzoo.shell_seat.client import one_at_a_time, stop_host
from marketzoo.shell_seat.commands import Limits

PLAYER = "shell"

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def start(
    context: typer.Context,
    market: MarketName,
    seat: OfferedSeat = None,
    others: running.Others = None,
    seed: Seed = 0,
    assignments: Assignments = None,
    option: running.PlayerOptions = None,
    label: running.Label = None,
    max_cost: running.MaxCost = None,
) -> None:
    """Begin an episode, or go on with the one in the folder, and print the briefing and the observation."""
    folder, as_json = context.obj
    settings, options = parse_assignments(assignments), parse_assignments(option)
    manifest = offer_seat(PLAYER, market, seat, others, settings, options, seed, label)
    manifest = under_recorded_rules(folder, manifest)
    Budget(max_cost).open([(folder, manifest)])
    if has_begun(folder):
        check_same_episode(folder, manifest, seed)
    with one_at_a_time(folder):
        stop_host(folder)
        with writing(folder, manifest):
            if not is_finished(folder):
                manifest.write(folder)  # a model's server may have moved
            Limits(max_cost=max_cost).write(folder)
    if not as_json:
        relay(folder, ["briefing"], as_json)
        print()
    relay(folder, ["look"], as_json)
