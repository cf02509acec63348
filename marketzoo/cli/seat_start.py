"""`marketzoo seat start`. It is apart from the other commands, which load far less."""

import typer

from marketzoo.cli import offer, running
from marketzoo.cli.options import Assignments, Secret
from marketzoo.outside import record_scale
from marketzoo.runner import Budget
from marketzoo.runner.folders import check_episode, writing
from marketzoo.shell_seat.client import STARTED, one_at_a_time, relay, stop_host
from marketzoo.shell_seat.commands import SEAT_FILE, Started, stamp_of

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.command()
def start(
    context: typer.Context,
    market: offer.Market = None,
    seat: offer.Seat = None,
    others: running.Others = None,
    seed: offer.Seed = 0,
    assignments: Assignments = None,
    option: running.PlayerOptions = None,
    scenario: offer.Scenario = None,
    suite: offer.SuiteName = None,
    secret: Secret = None,
    label: running.Label = None,
    max_cost: running.MaxCost = None,
) -> None:
    """Begin an episode, or go on with the one in the folder, and print the briefing and the observation."""
    folder, as_json = context.obj
    asked = offer.Offer(
        "shell", market, seat, others, assignments, option, seed, label, scenario, suite, secret
    )
    # One agent's seeds, in folders side by side, are one run.
    is_next_seed = folder.match("seed_*") and not (folder / STARTED).exists()
    manifest, *scale = asked.manifests(folder.parent.glob("seed_*") if is_next_seed else [folder])
    Budget(max_cost).open([(folder, manifest)])
    check_episode(folder, manifest, seed)
    SEAT_FILE.check(folder / STARTED)
    limit = Started.read(folder).max_cost if max_cost is None and (folder / STARTED).exists() else max_cost
    record_scale(folder, scale, Budget(limit))
    stop_host(folder)
    with one_at_a_time(folder), writing(folder, manifest):
        Started(max_cost=limit, needs_prices=max_cost is not None, stamp=stamp_of(folder)).write(folder)
    if not as_json:
        relay(folder, ["briefing"], as_json)
        print()
    relay(folder, ["look"], as_json)
