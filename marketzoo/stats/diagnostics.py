"""What a record shows about how an episode was played."""

from market_core import Json, MarketSpec, find_market
from market_core.activity import activity
from market_core.registry import BUILT_IN, MARKETS
from marketzoo.records import Manifest, Record
from marketzoo.runner.trust import check_market


def spec_of(manifest: Manifest) -> MarketSpec | None:
    """A record may come from a stranger, so the module that it names is not imported."""
    if manifest.market in BUILT_IN:
        return find_market(manifest.market)
    spec = MARKETS.get(manifest.market_name)
    return spec if spec and spec.reference == manifest.market else None


def diagnose(record: Record) -> Json:
    """The tested seats' activity, and the market's own findings."""
    check_market(record.manifest)
    spec, history = find_market(record.manifest.market), record.history
    everyone = activity(history, spec.market.idle)
    shown = [agent for agent in everyone if agent in history.tested or "filtered_turns" in everyone[agent]]
    own = spec.diagnostics(history) if spec.diagnostics else {}
    return {"activity": {agent: everyone[agent] for agent in shown}, **own}
