import gymnasium
import pytest
import torch
from gymnasium.envs.registration import EnvSpec

from market_core.registry import MARKETS
from tests.training import archery
from tests.training.commands import train


@pytest.fixture(autouse=True)
def _archery(monkeypatch):
    """Known here only, so that tests over the registry do not meet it."""
    monkeypatch.setitem(MARKETS, "archery", archery.SPEC)
    entry_points = "market_wrappers:SeatEnv", "market_wrappers:MarketVectorEnv"
    spec = EnvSpec(
        archery.SPEC.id, entry_points[0], kwargs={"market": "archery"}, vector_entry_point=entry_points[1]
    )
    monkeypatch.setitem(gymnasium.registry, spec.id, spec)
    torch.set_num_threads(1)


@pytest.fixture(scope="session")
def roaster(tmp_path_factory):
    """A coffee policy for roaster_A. Its few large updates make its plans depend on what it sees."""
    file = tmp_path_factory.mktemp("roaster") / "roaster.zip"
    tuning = ["num_envs=8", "n_steps=16", "learning_rate=0.005", "net_arch=[16,16]"]
    options = [word for setting in tuning for word in ("--ppo", setting)]
    train("coffee", "--steps", 256, "--set", "days=8", "--eval-seeds", 0, "--out", file, *options)
    return file


@pytest.fixture
def out(tmp_path):
    return tmp_path / "policy.zip"
