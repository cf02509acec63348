"""How the report words and explains people's scores."""

from market_core import Presentation
from swap_env.analysis.deals import evidence, link_to_deals, tables
from swap_env.analysis.diagnostics import TABLE

LOSSES = ("preference_loss", "bargaining_loss")
SCORES = (*TABLE, *LOSSES, "delivered_score", "fairness", "delivered_fairness")
PRESENTATION = Presentation(
    units={
        **dict.fromkeys(SCORES, "score, 0 to 1"),
        **dict.fromkeys(("rejected", "void", "lapsed"), "proposals"),
        **dict.fromkeys(("agreement", "share_of_trades_down", "share_of_trades_to_help"), Presentation.SHARE),
        "book": Presentation.ID,
    },
    terms={name: words for name, words in TABLE.items() if not name.endswith("_score")},
    day="lap",
    first_day=1,
    parts=("optimum", *LOSSES),
    tables=tables,
    causes=lambda person: dict.fromkeys(("true_score", "estimated_score", "trades"), link_to_deals(person)),
    evidence=evidence,
)
