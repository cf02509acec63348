"""Settings and world files."""

import json

import pytest

from market_core import UserError
from tests.vending.shops import Operator, kiosk
from vending_env import SPEC, VendingConfig
from vending_env.rules.generator import generate
from vending_env.rules.world_file import MOST_PRODUCTS, WorldFile


def saved(folder, world, encoding="utf-8"):
    path = folder / "world.json"
    path.write_text(json.dumps(world), encoding=encoding)
    return str(path)


def test_a_world_file_travels_in_the_config_and_a_setting_overrides_it(tmp_path):
    world = kiosk(currency="USD", country="US", start_date="2022-07-04", visit_fee=9, machine_rent=1)
    world["machines"][1]["prices"] = {"Green Tea": 6.25, "Red Bean Bun": 99}
    config = VendingConfig.checked({"world": saved(tmp_path, world, "utf-8-sig"), "machine_rent": 2})
    (tmp_path / "world.json").unlink()
    operator = Operator(**json.loads(config.model_dump_json()))
    assert (operator.scores["rent"], operator.view.visit_fee, operator.view.working_day) == (4, 900, False)
    assert operator.view.prices(2).tolist() == [625, 800]
    assert "USD" in operator.market.briefing("operator")


def test_the_generated_world_can_be_saved_and_played(tmp_path):
    small = {"machines": 3, "products": 40}
    generated = SPEC.build(**small).setup
    generated.file.write(tmp_path / "world.json")
    assert set(WorldFile.read(tmp_path / "world.json").basis.values()) == {"assumed"}
    assert (SPEC.build(world=tmp_path / "world.json").setup.demand.appeal == generated.demand.appeal).all()
    assert SPEC.build(**small, world_seed=1).setup.file.products != generated.file.products


def test_the_largest_catalogue_has_a_name_for_every_product():
    products = generate(VendingConfig(products=MOST_PRODUCTS)).products
    assert len({product.name for product in products}) == MOST_PRODUCTS


@pytest.mark.parametrize(
    ("world", "settings", "message"),
    [
        (kiosk(version=3, novelty=1), {}, "version 3.*Upgrade"),
        (kiosk(sites=[{"name": "halls"}]), {}, "Unknown site 'hall'. Did you mean 'halls'"),
        (kiosk(products=kiosk()["products"] * 2), {}, "listed 2 times"),
        (kiosk(capacity=0), {}, "machines.0.capacity"),
        (kiosk(country="XX"), {}, "Unknown country"),
        (kiosk(), {"machines": 5}, "edit the file"),
        ([], {}, "no JSON object"),
    ],
)
def test_a_bad_world_file_is_explained(tmp_path, world, settings, message):
    with pytest.raises(UserError, match=message):
        SPEC.build(world=saved(tmp_path, world), **settings)


def test_a_missing_world_file_is_explained(tmp_path):
    with pytest.raises(UserError, match="No such file"):
        SPEC.build(world=tmp_path / "world.json")


def test_the_hard_preset_gives_way_to_a_setting():
    assert VendingConfig(preset="hard").traffic_elasticity == 1.5
    assert VendingConfig(preset="hard", traffic_elasticity=1).traffic_elasticity == 1
