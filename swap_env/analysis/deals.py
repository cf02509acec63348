"""From a person's score to their deals, and on to each deal's calls and the posts that led to it."""

from collections import defaultdict

from market_core import History, Link, Played, Table
from market_core.presentation import Cell, Evidence

PEOPLE, DEALS = "By person", "Deals"
SCORES = ("true_score", "estimated_score", "preference_loss", "bargaining_loss", "agreement")
ANSWERS = {"propose": "proposed", "accept": "accepted", "reject": "rejected"}
OUTCOMES = {"done": "done", "rejected": "rejected"}
UNANSWERED = "void, lapsed or open"
LOSSES = (
    "The preference loss comes from estimates that were wrong, and their agreement is the share of pairs of "
    "books that they put in the true order. The bargaining loss comes from deals that were made or missed."
)


def link_to_people(largest: str) -> Link:
    return Link(table=PEOPLE, largest=largest.replace("_", " "))


def link_to_deals(person: str) -> Link:
    return Link(person, DEALS, {"person": person})


def tables(history: History) -> list[Table]:
    people: list[list[Cell]] = [
        [link_to_deals(person), *map(scores.get, SCORES), scores["trades"]]
        for person, scores in history.scores.items()
    ]
    answers: list[list[Cell]] = [
        [
            Link(deal, evidence=deal.capitalize()),
            *(played.day + 1, played.agent, ANSWERS[played.call.tool.partition("_")[0]]),
            played.result.get("you_would_get") or played.result.get("you_hold"),
            OUTCOMES.get(calls[-1].result["status"], UNANSWERED),
        ]
        for deal, calls in _deals(history).items()
        for played in calls
    ]
    return [
        Table(PEOPLE, ["person", *(name.replace("_", " ") for name in SCORES), "trades"], people, LOSSES),
        Table(DEALS, ["deal", "lap", "person", "answer", "to get", "outcome"], answers),
    ]


def evidence(history: History) -> Evidence:
    """A deal's calls, and the last post of each of its people before they answered."""
    posts: dict[str, Played] = {}
    post_before: dict[tuple[int, str], Played] = {}
    for played in history.calls:
        if played.call.tool == "post_message" and played.result["ok"]:
            posts[played.agent] = played
        post_before[played.round, played.agent] = posts.get(played.agent, played)
    return {
        deal.capitalize(): {
            (each.round, each.agent): ""
            for played in calls
            for each in (post_before[played.round, played.agent], played)
        }
        for deal, calls in _deals(history).items()
    }


def _deals(history: History) -> dict[str, list[Played]]:
    """Each swap's and cycle's proposal and answers."""
    deals = defaultdict(list)
    for played in history.calls:
        answer, _, kind = played.call.tool.partition("_") if played.result["ok"] else ("", "", "")
        if answer in ANSWERS:
            deals[f"{kind} {played.result[f'{kind}_id']}"].append(played)
    return deals
