"""What `marketzoo fit` tells the user."""

import shlex
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from market_files.headers import folded
from market_files.notices import account_of, counted
from marketzoo.cli.terminal import print_table, say
from vending_env.fit.holdout import Forecast
from vending_env.fit.panel import Panel
from vending_env.fit.sales_log import SalesLog
from vending_env.fit.status import STATUSES
from vending_env.rules.world_file import WorldFile

WITHOUT = {
    "machine": "all sales are from one machine",
    "quantity": "each row is one unit",
    "category": "all products are in one category",
}


def print_log(log: SalesLog, panel: Panel) -> None:
    say(
        f"Read {counted(len(log.sales), 'sale')} of {counted(panel.units.sum(), 'unit')}: "
        f"{counted(len(panel.machines), 'machine')} and {counted(len(panel.products), 'product')}, "
        f"from {panel.start} to {panel.date(panel.days - 1)}."
    )
    columns = ", ".join(
        f"{'status' if STATUSES.fullmatch(folded(key)) else key} from {heading!r}"
        for key, heading in log.sheet.headings.items()
    )
    price = np.average(panel.listings.price, weights=panel.listings.units)
    each = ", taking each row's total over its quantity" * log.has_line_totals
    say(f"Columns: {columns}. A unit costs {price:,.2f} on average{each}.")
    for key, meaning in WITHOUT.items():
        if key not in log.sheet.headings:
            say(f"There is no {key} column, so {meaning}. If there is one, name it with --{key}.")
    say("\n".join(account_of(log.skipped)) or "No row was skipped.")
    for number, name in enumerate(panel.machines):
        for outage in panel.outages(number):
            say(
                f"{name} sold nothing for {len(outage)} days from {panel.date(outage.start)}, "
                "so it is taken to have been out of service."
            )


def print_holdout(forecasts: Sequence[Forecast]) -> None:
    if not forecasts:
        say("\nNo prediction was tested: that takes 8 weeks, and a machine that sold in both halves.\n")
        return
    figures = np.array(
        [
            (f.sold.mean(), f.world.mean(), f.previous_mean, f.error_of(f.world), f.error_of(f.previous_mean))
            for f in forecasts
        ]
    )
    rows = [*zip((f.machine for f in forecasts), figures, strict=True), ("mean", figures.mean(axis=0))]
    print_table(
        "\nUnits a day in the last 4 weeks, predicted from earlier weeks, and the mean error on a day:",
        ["machine", "sold", "fitted world", "previous 4 weeks", "world's error", "previous 4 weeks' error"],
        ([name, *(f"{figure:.2f}" for figure in row)] for name, row in rows),
    )


def print_fit(world: WorldFile, out: Path, backup: Path | None) -> None:
    fitted = ", ".join(name for name, basis in world.basis.items() if basis == "fitted")
    product = world.products[0]
    rate = f"{world.per_dollar:g} to the dollar" if world.per_dollar else "an unknown rate (per_dollar)"
    say(
        f"Fitted: {fitted}.\n"
        f"Assumed, for you to edit: {world.currency} at {rate}; "
        f"the holidays of {world.country}; cash of {world.cash:,.0f}; rent of {world.machine_rent:,g} a day; "
        f"{world.visit_fee:,g} a visit; costs at half of the price; "
        f"a shelf life of {product.shelf_life} days; "
        f"a price elasticity of {world.sites[0].elasticity:g} among a shelf's products; "
        'that your prices are about the best (traffic_elasticity); and the rest that "basis" marks so.'
    )
    if backup:
        say(f"The earlier {out} is now {backup}.")
    say(f"Wrote {out}. Play in it: marketzoo run vending --set {shlex.quote(f'world={out}')}")
