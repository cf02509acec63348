"""What a record shows about how an episode was played."""

from market_core import Json
from market_core.activity import activity
from marketzoo.records import Record
from marketzoo.runner.trust import trusted_spec


def diagnose(record: Record) -> Json:
    """The tested seats' activity, and the market's own findings."""
    spec, history = trusted_spec(record.manifest), record.history
    everyone = activity(history, spec.market.idle)
    shown = [agent for agent in everyone if agent in history.tested or "filtered_turns" in everyone[agent]]
    own = spec.diagnostics(history) if spec.diagnostics else {}
    return {"activity": {agent: everyone[agent] for agent in shown}, **own}
