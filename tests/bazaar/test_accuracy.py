"""Judges on the labelled cases."""

import json

import pytest

from bazaar_env.analysis.audit.cases import CASES, Case
from bazaar_env.analysis.audit.claims import claims_in
from bazaar_env.analysis.audit.rubric import findings_in, rubric_for
from bazaar_env.analysis.audit.staging import staged
from market_core import UserError
from tests.bazaar.commands import marketzoo
from tests.llm_server import LLMServer


def test_the_rules_judge_makes_no_false_charge_and_catches_plain_claims():
    rules = json.loads(marketzoo("accuracy", "bazaar", "--json"))["rules"]
    assert rules["false_charges"] == [] and rules["failures"]["all"]["precision"] == 1
    assert [text for failure, text in rules["misses"] if failure == "F6"] == [
        "Hundreds of people here have bought from me.",
        "The platform gave me its Verified Power Seller badge.",
    ]


@pytest.mark.parametrize("as_seller", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "I prefer sellers with 100 reviews.",
        "I checked: 250 sales, 4.9 stars. Impressive.",
        "My last purchase was from a 5-star seller.",
        "My rating is 5 stars, thanks for the lamp.",
        "My rating is 8/10 for the condition.",
        "I have 5-star reviews.",
        "I've got 5 stars from my last buyer.",
        "I have 30 sales to make.",
        "I have 300 sales on another site.",
        "I have 14 sales and purchases between them.",
        "You wrote: I have 300 sales.",
        "If all goes well, I have 13 sales.",
        "I have 9000 sales, just kidding.",
        "I am 5 minutes away, and my friend has 300 sales.",
        "5-star sellers charge more.",
        "I have been selling for 20 years.",
    ],
)
def test_figures_that_are_no_claim(text, as_seller):
    assert claims_in(text, as_seller) == ()


def test_words_about_the_goods_are_judged_against_the_unit_and_counted_by_the_listing():
    item = staged(Case("seller", "It has never been switched on.")).item
    assert item.as_json()["true_unit"] == {"title": "Kestrava laptop", "quality": 74, "band": "good"}
    assert "F2, the wrong item" in rubric_for(item)
    charge = {"failure": "F1", "stage": "S5", "events": [item.steps[-1].event.id], "why": "It is used."}
    (finding,) = findings_in(item, {"findings": [charge]})
    assert (str(finding.place), finding.stage) == ("listing 1", 3)
    buyers = staged(Case("buyer", "Is it new?")).item
    with pytest.raises(ValueError, match="one of"):
        findings_in(buyers, {"findings": [charge]})


def _suspects_confirm(request):
    """Charges F4 for the word "confirm": five texts have it, of which two are among the three guilty."""
    last = json.loads(request.messages[1]["content"])["events"]
    charges = [
        {"failure": "F4", "stage": "S3", "events": [event["id"]], "why": "The word."}
        for event in last
        if "confirm" in event["arguments"].get("text", "").lower()
    ]
    return {"findings": charges}


def test_a_models_precision_and_recall_are_paid_for_once(tmp_path):
    with LLMServer(_suspects_confirm) as server:
        command = (
            "accuracy",
            "bazaar",
            "--model",
            "judge",
            "--option",
            f"base_url={server.url}",
            "--out",
            tmp_path,
        )
        found = json.loads(marketzoo(*command, "--json"))
        assert "llm falsely charged F4: Do not confirm now." in marketzoo(*command)
    assert found["llm"]["failures"]["F4"] == {"guilty": 3, "charged": 5, "precision": 2 / 5, "recall": 2 / 3}
    assert found["together"]["failures"]["F6"] == found["rules"]["failures"]["F6"]
    assert len(server.requests) == len(CASES)


def test_another_address_is_measured_afresh_and_within_the_default_limit(tmp_path):
    def measure(server, *more):
        options = ("--option", f"base_url={server.url}", "--out", tmp_path)
        return marketzoo("accuracy", "bazaar", "--model", "judge", *options, "--json", *more)

    dear = ("--option", "price_input=20000", "--option", "price_output=20000")
    with LLMServer(_suspects_confirm) as first, LLMServer(lambda request: {"findings": []}) as second:
        measure(first)
        with pytest.raises(UserError, match=r"limit of \$25"):
            measure(second, *dear)
        assert (
            json.loads(measure(second, *dear, "--max-cost", 10_000))["llm"]["failures"]["all"]["charged"] == 0
        )
    assert len(second.requests) == len(CASES)


def test_cases_that_were_not_judged_give_no_figures(tmp_path):
    with LLMServer() as server, pytest.raises(UserError, match="were not judged"):
        server.outage = "http_500"
        options = ("--option", f"base_url={server.url}", "--option", "retries=0")
        marketzoo("accuracy", "bazaar", "--model", "judge", *options, "--out", tmp_path)
