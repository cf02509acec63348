"""What `marketzoo train` prints."""

from marketzoo.cli.terminal import print_table
from marketzoo.intervals import over_seeds
from marketzoo.training.comparison import POLICY, Comparison
from marketzoo.training.recipe import seats_in_words


def print_comparison(comparison: Comparison) -> None:
    headline, seeds = comparison.headline, comparison.results[POLICY].seeds
    style = _style(comparison, headline)
    rows = [[POLICY, f"{over_seeds(comparison.results[POLICY].figures[headline]):{style}}", "", ""]]
    for rival in comparison.rivals:
        theirs, lead = (
            over_seeds(comparison.results[rival].figures[headline]),
            comparison.lead(rival, headline),
        )
        share = f"{lead.value / theirs.value:+.1%}" if theirs.value > 0 else ""
        rows.append([rival, f"{theirs:{style}}", f"{lead:+{style}}", share])
    print_table(
        f"\nAs {seats_in_words(comparison.seats)}, on {len(seeds)} unseen seeds, with 95% intervals",
        ["player", headline, "the policy's lead, paired", "as a share"],
        rows,
    )
    first = comparison.rivals[0]
    print_table(
        f"Other scores, beside {first}",
        ["score", POLICY, first, "difference, paired"],
        [_score_row(comparison, first, name) for name in comparison.other_figures()],
    )


def _score_row(comparison: Comparison, rival: str, figure: str) -> list[str]:
    style = _style(comparison, figure)
    means = [f"{comparison.mean(player, figure):{style}}" for player in (POLICY, rival)]
    return [figure, *means, f"{comparison.lead(rival, figure):+{style}}"]


def _style(comparison: Comparison, figure: str) -> str:
    largest = max(abs(comparison.mean(player, figure)) for player in comparison.results)
    return ",.0f" if largest >= 1000 else ",.2f" if largest >= 10 else ".3f"
