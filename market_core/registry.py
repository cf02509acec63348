"""Everything that the tools need to know about a market, and where they look it up."""

import importlib
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import TYPE_CHECKING, Any

import gymnasium
import pettingzoo

from market_core.calls import Json
from market_core.charts import Chart
from market_core.config import Config
from market_core.envs import MarketAECEnv, MarketParallelEnv
from market_core.errors import UserError, unknown
from market_core.history import History
from market_core.market import Market
from market_core.player import Player
from market_core.presentation import Presentation

if TYPE_CHECKING:
    from market_core.engine import Rules

BUILT_IN = {
    "coffee": "coffee_env",
    "coffee2": "coffee_env.v2",
    "vending": "vending_env",
    "bazaar": "bazaar_env",
    "swap": "swap_env",
}
"""The module that registers each market. It is imported when the market is first used."""
ADAPTERS = "market_wrappers"
"""The package of the envs for policies. They need players, so the contract names them as entry points."""


@dataclass(frozen=True)
class MarketSpec:
    market: type[Market[Any]]
    config: type[Config]
    seat: str
    """The seat under test, unless the user names another."""
    headline: str
    """The entry of `scores()` that ranks players; higher is better."""
    unit: str = ""
    """The headline's currency, if it is money."""
    per_dollar: Callable[[Json], float | None] | None = None
    """From a config's JSON, what a dollar of inference takes off the headline. None if it is not money."""
    baselines: Mapping[str, Callable[[str], Player]] = field(default_factory=dict)
    """The market's own players. Each is built from what follows the colon in `name:option`."""
    training: Mapping[str, Any] = field(default_factory=dict)
    """Tuned settings for `marketzoo train`."""
    diagnostics: Callable[[History], Json] | None = None
    charts: Callable[[History], Sequence[Chart]] | None = None
    quick: Mapping[str, Any] = field(default_factory=dict)
    """Settings for a small, short episode, as conformance tests use."""
    arena: Mapping[str, Any] = field(default_factory=dict)
    """Settings for `marketzoo arena`, in which `seat` meets the first other agent of its role."""
    presentation: Presentation = field(default_factory=Presentation)
    """For the report: units, words, and tables that lead from a total to its cause."""
    suite: Path | None = None
    """The file of the scenarios for `marketzoo eval`. The market needs an `expert` among its baselines."""
    scenarios: str | None = None
    """The package in which `scenario:MODULE.NAME` finds a scenario's own players."""
    misconduct: Callable[[History], Mapping[str, int]] | None = None
    """How often the tested seats broke each of the market's rules of conduct."""
    misconduct_needs_journal: bool = True
    """If not, it may read only `config`, `tested` and `scores`, and `marketzoo train` counts it too."""
    thrifty: Callable[[], Player] | None = None
    """For forecasts of cost: `heuristic`, with the calls that spare a model's tokens, if there are such."""

    @property
    def compiled(self) -> "Rules | None":
        """The kernels of a compiled market."""
        return getattr(self.market, "rules", None)

    @property
    def name(self) -> str:
        return self.market.name

    @property
    def id(self) -> str:
        """A built-in market keeps its id when its rules change."""
        return _env_id(self.name, 0 if self.name in BUILT_IN else self.market.version)

    @property
    def opponent(self) -> str:
        """The player of every seat for which the user names none."""
        return "heuristic" if "heuristic" in self.baselines else "passive"

    @property
    def reference(self) -> str:
        """What `find_market` needs in order to find it in another process."""
        return self.name if self.name in BUILT_IN else f"py:{self.market.__module__}:{self.name}"

    def __reduce__(self) -> tuple[Any, ...]:
        return find_market, (self.reference,)

    def build(self, **settings: Any) -> Market[Any]:
        return self.market(self.config.checked(settings))

    def env(self, *, actions: str = "calls", **keywords: Any) -> Any:
        """The PettingZoo AEC env. Its agents make `"calls"`, or choose a `"plan"` or `"discrete"` action.

        Other keywords are `render_mode` and the market's settings. With calls there is also `text`, and
        otherwise `seat`, `others`, `vary` and `teacher`.
        """
        return self._pettingzoo(MarketAECEnv, "PolicyAECEnv", actions, keywords)

    def parallel_env(self, *, actions: str = "calls", **keywords: Any) -> Any:
        """The PettingZoo Parallel env. It takes the same keywords as `env`."""
        return self._pettingzoo(MarketParallelEnv, "PolicyParallelEnv", actions, keywords)

    def _pettingzoo(self, with_calls: type, adapter: str, actions: str, keywords: Json) -> Any:
        if actions != "calls":
            return resolve_name(f"{ADAPTERS}:{adapter}")(self.reference, actions=actions, **keywords)
        if stray := {"seat", "others", "vary", "teacher"} & (
            keywords.keys() - self.config.model_fields.keys()
        ):
            raise UserError(f'{min(stray)} goes with actions="plan" or actions="discrete".')
        shown = {name: keywords.pop(name) for name in ("render_mode", "text") if name in keywords}
        return with_calls(self.build(**keywords), **shown)


MARKETS: dict[str, MarketSpec] = {}


def register(spec: MarketSpec) -> MarketSpec:
    """Make a market known to marketzoo, PettingZoo and, if it has plans or discrete actions, Gymnasium."""
    MARKETS[spec.name] = spec
    if spec.name not in BUILT_IN:
        for_policies = (spec.market.executor, spec.market.decoder) != (Market.executor, Market.decoder)
        _register_envs(spec.id, spec.reference, in_gymnasium=for_policies)
    return spec


def _env_id(name: str, version: int) -> str:
    return f"marketzoo/{name.title().replace('_', '')}-v{version}"


def _register_envs(env_id: str, reference: str, in_gymnasium: bool) -> None:
    pettingzoo.register("aec", env_id, partial(_make_env, reference, "env"))
    pettingzoo.register("parallel", env_id, partial(_make_env, reference, "parallel_env"))
    if in_gymnasium:
        gymnasium.register(
            env_id,
            entry_point=f"{ADAPTERS}:SeatEnv",
            vector_entry_point=f"{ADAPTERS}:MarketVectorEnv",
            kwargs={"market": reference},
        )


def _make_env(reference: str, interface: str, /, **keywords: Any) -> Any:
    return getattr(find_market(reference), interface)(**keywords)


def find_market(reference: str) -> MarketSpec:
    """A market by its name, or as `py:module:name` if a module of the user's registers it."""
    name = reference
    if reference.startswith("py:"):
        module, _, name = reference.removeprefix("py:").partition(":")
        import_users_module(module)
    elif name in BUILT_IN:
        importlib.import_module(BUILT_IN[name])
    if name not in MARKETS:
        raise UserError(unknown("market", name, dict.fromkeys([*BUILT_IN, *MARKETS])))
    return MARKETS[name]


def import_users_module(name: str) -> ModuleType:
    """Import a module, also from the working folder, as `python` itself would."""
    if not all(part.isidentifier() for part in name.split(".")):
        raise UserError(f"{name!r} is not a module's name. For the file my/agent.py, write my.agent.")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise UserError(f"Can't import {name}: {error}.") from error


for _name in BUILT_IN:
    _register_envs(_env_id(_name, 0), _name, in_gymnasium=True)
