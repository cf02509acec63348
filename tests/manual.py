"""The manual's generated tables: `python -m tests.manual` rewrites them, and a test checks them."""

import re
from pathlib import Path

from market_agents.llm import LLMOptions
from market_core import find_market
from market_core.config import settings_table
from market_core.tools import tools_table
from marketzoo.training.settings import ESSettings, PPOSettings

DOCS = Path(__file__).parent.parent / "docs"
NOT_MARKETS = {"llm": LLMOptions, "ppo": PPOSettings, "es": ESSettings}
VARIANT_OF = {"coffee2": "coffee", "rivals": "vending"}
GENERATED = re.compile(r"(<!-- (tools|settings) of (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def table_of(kind, name):
    if name in NOT_MARKETS:
        return settings_table(NOT_MARKETS[name])
    market, settings = ("vending", {"operators": 2}) if name == "rivals" else (name, {})
    spec = find_market(market)
    return tools_table(spec.build(**settings).tools) if kind == "tools" else settings_table(spec.config)


def new_rows(kind, name):
    """A variant shares its market's page, so it lists only new names, defaults and arguments."""
    rows = table_of(kind, name).splitlines()
    shown = table_of(kind, VARIANT_OF[name]).splitlines()[2:] if name in VARIANT_OF else []
    heads = tuple(row.rpartition(" | ")[0] for row in shown)
    return "".join(f"{row}\n" for row in rows if not row.startswith(heads))


def refreshed(page):
    return GENERATED.sub(lambda match: match[1] + new_rows(match[2], match[3]) + match[4], page.read_text())


if __name__ == "__main__":
    import sys

    for page in map(Path, sys.argv[1:]) if sys.argv[1:] else DOCS.glob("*.md"):
        page.write_text(refreshed(page))
