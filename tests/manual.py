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
GENERATED = re.compile(r"(<!-- (tools|settings) of (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def refreshed(page):
    def table(match):
        if match[3] in NOT_MARKETS:
            return f"{match[1]}{settings_table(NOT_MARKETS[match[3]])}\n{match[4]}"
        spec = find_market(match[3])
        text = tools_table(spec.build().tools) if match[2] == "tools" else settings_table(spec.config)
        return f"{match[1]}{text}\n{match[4]}"

    return GENERATED.sub(table, page.read_text())


if __name__ == "__main__":
    import sys

    for page in map(Path, sys.argv[1:]) if sys.argv[1:] else DOCS.glob("*.md"):
        page.write_text(refreshed(page))
