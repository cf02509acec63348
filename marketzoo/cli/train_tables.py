"""What `marketzoo train` prints."""

from marketzoo.cli.tables import conduct_in_words, marked
from marketzoo.cli.terminal import print_table, say
from marketzoo.intervals import over_seeds
from marketzoo.training.comparison import POLICY, Comparison
from marketzoo.training.recipe import seats_in_words


def print_comparison(comparison: Comparison) -> None:
    headline, first, is_alone = comparison.headline, comparison.rivals[0], not comparison.is_joint
    style, rows = _style(comparison, headline), []
    for player, result in comparison.results.items():
        own = over_seeds(result.figures[headline])
        rows.append([marked(player, player in comparison.oracles), f"{own:{style}}"])
        if is_alone and player != POLICY:
            lead = comparison.lead(player, headline)
            rows[-1] += [f"{lead:+{style}}", f"{lead.value / own.value:+.1%}" if own.value > 0 else ""]
    seats = seats_in_words(comparison.seats) + ("" if is_alone else " together")
    print_table(
        f"\nAs {seats}, on {len(comparison.results[POLICY].seeds)} unseen seeds, with 95% intervals",
        ["player", headline, *["the policy's lead, paired", "as a share"] * is_alone],
        rows,
    )
    for player, conduct in comparison.conduct.items():
        if conduct or player == POLICY:
            say(f"Misconduct of {player}, in all: {conduct_in_words(conduct)}.")
    print_table(
        f"Other scores, beside {first}",
        ["score", POLICY, marked(first, first in comparison.oracles), *["difference, paired"] * is_alone],
        [_score_row(comparison, first, name) for name in comparison.other_figures()],
    )


def _score_row(comparison: Comparison, rival: str, figure: str) -> list[str]:
    style = _style(comparison, figure)
    row = [figure, *(f"{comparison.mean(player, figure):{style}}" for player in (POLICY, rival))]
    return row if comparison.is_joint else [*row, f"{comparison.lead(rival, figure):+{style}}"]


def _style(comparison: Comparison, figure: str) -> str:
    largest = max(abs(comparison.mean(player, figure)) for player in comparison.results)
    return ",.0f" if largest >= 1000 else ",.2f" if largest >= 10 else ".3f"
