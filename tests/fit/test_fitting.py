from datetime import timedelta

import numpy as np
import pytest
from typer.testing import CliRunner

import vending_env
from market_agents import make_player
from market_core import UserError, play_episode
from marketzoo.cli import build_app
from tests.fit.logs import (
    DISPERSION,
    OLD_WORLD,
    SHARES,
    START,
    draw_rows,
    refilled_volumes,
    sales_of,
    write_log,
)
from vending_env.fit.fitting import fit_world
from vending_env.fit.holdout import hold_out
from vending_env.fit.panel import panel_of
from vending_env.fit.place import Place
from vending_env.fit.popularity import fit_appeal
from vending_env.rules.world_file import WorldFile

ROWS = draw_rows()
US = Place.assumed()


def fit(*arguments):
    result = CliRunner().invoke(build_app(("fit",)), ["fit", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def world():
    return fit_world(panel_of(sales_of(ROWS)), US).world


def test_it_recovers_the_parameters_that_drew_the_log(world):
    weights = {category.name: category.weight for category in world.categories}
    appeal = {product.name: product.popularity * weights[product.category] for product in world.products}
    assert {name: each / sum(appeal.values()) for name, each in appeal.items()} == pytest.approx(
        SHARES, abs=0.02
    )
    assert world.dispersion == pytest.approx(DISPERSION, rel=0.25)
    assert (world.products[0].name, world.products[0].price) == ("Cola", 2)
    assert [machine.prices for machine in world.machines] == [{}, {"Cola": 2.5}]
    assert (world.basis["machines.scale"], world.basis["products.cost"]) == ("fitted", "assumed")


def test_the_fitted_market_sells_what_each_machine_sold(world):
    shelves = {1: range(1, len(SHARES) + 1), 2: range(1, len(SHARES) + 1)}
    market = vending_env.SPEC.build(world=world, days=84)
    simulated = np.mean([refilled_volumes(market, shelves, seed, units=8) for seed in range(10)], axis=0)
    logged = [sum(row[-1] for row in ROWS if row[1] == name) / 364 for name in ("Depot", "Mall")]
    assert simulated == pytest.approx(logged, rel=0.1)


def test_the_rule_makes_money_in_a_fitted_world(world):
    market = vending_env.SPEC.build(world=world)
    scores = play_episode(market, {"operator": make_player("heuristic", vending_env.SPEC)}, 0)["operator"]
    assert scores["net_assets"] > world.cash and scores["fines"] == 0


def test_a_late_arrival_is_judged_by_its_days_on_offer_and_a_rare_one_by_its_category():
    days = [START + timedelta(offset) for offset in range(200)]
    rows = [(day, "A", "Old", "drink", 1.0, 4) for day in days]
    rows += [(day, "A", "New", "drink", 1.0, 4) for day in days[-20:]]
    rows += [(day, "A", "Gum", "sweet", 1.0, 1) for day in days]
    rows += [(days[100], "A", "Rare drink", "drink", 1.0, 1), (days[100], "A", "Rare sweet", "sweet", 1.0, 1)]
    panel = panel_of(sales_of(rows))
    appeal = dict(zip(panel.products, fit_appeal(panel).products, strict=True))
    assert appeal["New"] == pytest.approx(appeal["Old"], rel=0.05)
    unshrunk = appeal["Gum"] / 57  # one unit in the 57 days around it, against one a day
    assert appeal["Gum"] > appeal["Rare drink"] > appeal["Rare sweet"] > unshrunk


def test_the_prediction_never_sees_the_last_four_weeks():
    cut = START + timedelta(364 - 28)
    tripled = sales_of((*row[:-1], row[-1] * (3 if row[0] >= cut else 1)) for row in ROWS)
    depot = hold_out(sales_of(ROWS), panel_of(sales_of(ROWS)), US)[0]
    busier = hold_out(tripled, panel_of(tripled), US)[0]
    assert (busier.world == depot.world).all() and (busier.sold == 3 * depot.sold).all()
    previous = [row[-1] for row in ROWS if row[1] == "Depot" and cut - timedelta(28) <= row[0] < cut]
    assert depot.previous_mean == pytest.approx(sum(previous) / 28)
    assert depot.world[:7] == pytest.approx([14] * 5 + [3] * 2, rel=0.2)


def test_a_european_export_gives_the_same_world(tmp_path):
    rows = draw_rows(days=60)
    fit(write_log(tmp_path / "clean.csv", rows), "--out", tmp_path / "clean.json", "--currency", "eur")
    spelt = [
        (f"{day:%d.%m.%Y}", *names, f"{price:.2f} €".replace(".", ","), n) for day, *names, price, n in rows
    ]
    header = ("Tag", "MACHINE", "Product", "Category", "Preis", "Quantity")
    path = write_log(
        tmp_path / "export.csv", [header, *spelt[::-1], (), ("Summe",)], ("Sales",), delimiter=";"
    )
    printed = fit(path, "--out", tmp_path / "export.json", "--date", "tag", "--price", "preis")
    assert (tmp_path / "export.json").read_text() == (tmp_path / "clean.json").read_text()
    assert f"1 row where the date is missing or unreadable: line {len(rows) + 4}." in printed
    assert "previous 4 weeks" in printed


def test_one_sale_is_enough_and_little_is_called_fitted(tmp_path):
    path = write_log(tmp_path / "log.csv", [("2024-01-05", "Cola", 2)], ("date", "product", "price"))
    assert "No prediction was tested" in fit(path, "--out", tmp_path / "world.json")
    assert WorldFile.read(tmp_path / "world.json").basis["dispersion"] == "assumed"


def test_a_hole_in_the_log_does_not_lower_the_volume_but_a_slow_machine_stays_slow(world):
    holed = [row for row in ROWS if not 100 <= (row[0] - START).days < 250]
    holed += [(START + timedelta(day), "Attic", "Cola", "drink", 2.0, 1) for day in range(0, 361, 40)]
    panel = panel_of(sales_of(holed))
    assert panel.volume(0) == pytest.approx(10 / 361)
    scales = [machine.scale for machine in fit_world(panel, US).world.machines[1:]]
    assert scales == pytest.approx([machine.scale for machine in world.machines], rel=0.1)


def test_fitting_again_keeps_an_edited_world_and_touches_no_other_file(tmp_path):
    log, out = write_log(tmp_path / "log.csv", draw_rows(days=7)), tmp_path / "world.json"
    out.write_text('{"currency": "USD", "mine": true}')
    for own in log, out:
        with pytest.raises(UserError, match="not a world file that marketzoo wrote"):
            fit(tmp_path / "not read.csv", "--out", own)
    assert "mine" in out.read_text()
    out.write_text(edited := OLD_WORLD.read_text().replace("600.0", "700.0"))
    fit(log, "--out", out)
    fit(log, "--out", out)
    assert [path.read_text() for path in tmp_path.glob("*.bak")] == [edited]
