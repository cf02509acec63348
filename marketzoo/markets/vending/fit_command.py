from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from market_files import alone_with


def _column(holds: str) -> Any:
    return typer.Option(metavar="COLUMN", help=f"The column of {holds}: its heading or number.")


def fit(
    sales: Annotated[Path, typer.Argument(help="A CSV file or workbook, with a row for each sale or day.")],
    out: Annotated[Path, typer.Option(dir_okay=False, help="The world file to write.")] = Path("world.json"),
    date: Annotated[str | None, _column("dates")] = None,
    product: Annotated[str | None, _column("products")] = None,
    price: Annotated[str | None, _column("prices for one unit")] = None,
    total: Annotated[str | None, _column("each row's total, in place of --price")] = None,
    machine: Annotated[str | None, _column("machines, if there are several")] = None,
    quantity: Annotated[str | None, _column("units, if a row can hold several")] = None,
    category: Annotated[str | None, _column("categories, if any")] = None,
    status: Annotated[str | None, _column("statuses, such as paid or refunded")] = None,
    paid: Annotated[
        list[str] | None, typer.Option(metavar="STATUS", help="A status that is a sale. Repeat it for more.")
    ] = None,
    sheet: Annotated[
        str | None, typer.Option(help="The workbook's sheet.", show_default="the first that fits")
    ] = None,
    encoding: Annotated[str, typer.Option(help="The file's encoding.")] = "utf-8",
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None, typer.Option(help="How to read 01/02/24.")
    ] = None,
    decimal: Annotated[str | None, typer.Option(metavar=".|,", help="The decimal mark in 1,234.")] = None,
    currency: Annotated[
        str | None, typer.Option(help="Such as EUR.", show_default="the prices' sign")
    ] = None,
    country: Annotated[
        str | None, typer.Option(help="Whose holidays apply, such as FR.", show_default="by currency")
    ] = None,
) -> None:
    """Fit a vending world to your own sales log."""
    # Numba and SciPy are slow to import, and `marketzoo --help` loads every command
    from marketzoo.markets.vending.fit_tables import print_fit, print_holdout, print_log
    from vending_env.fit.doubts import vetted
    from vending_env.fit.fitting import fit_world
    from vending_env.fit.holdout import hold_out
    from vending_env.fit.panel import panel_of
    from vending_env.fit.place import Place
    from vending_env.fit.sales_log import LogFormat, read_log
    from vending_env.rules.world_file import WORLD_FILE

    WORLD_FILE.check(out)
    columns = date, product, price, machine, quantity, category
    layout = LogFormat(*columns, encoding, date_order, decimal, total, sheet, status, paid or ())
    log = vetted(read_log(sales, layout), layout)
    panel, place = panel_of(log.sales), Place.assumed(currency or log.currency, country)
    world, forecasts = fit_world(panel, place).world, hold_out(log.sales, panel, place)
    with alone_with(out):
        backup = world.write(out)
    print_log(log, panel)
    print_holdout(forecasts)
    print_fit(world, out, backup)
