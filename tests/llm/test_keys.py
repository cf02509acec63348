"""Which address gets which key, and what else of the environment."""

from types import SimpleNamespace

import pytest

from market_agents.llm import LLMClient, LLMOptions
from market_agents.llm.providers import address_of, endpoint_of
from market_core import UserError
from marketzoo.records.journal import JOURNAL
from marketzoo.runner import line_up
from marketzoo.workers.remote import _assignment
from tests.fake_llm.faults import Response
from tests.llm_server import FAULTS, KEY, LLMServer

FURTHER = {
    "OPENAI_ORG_ID": "private-organisation",
    "OPENAI_PROJECT_ID": "private-project",
    "OPENAI_ADMIN_KEY": "private-admin",
    "OPENAI_CUSTOM_HEADERS": "X-Gateway: private-header\nauthorization: Bearer private-bearer",
    "ANTHROPIC_AUTH_TOKEN": "private-token",
    "ANTHROPIC_CUSTOM_HEADERS": "X-Gateway: private-header\nX-Api-Key: private-key",
}
GATEWAY = "https://gateway.example/mine/v1"


@pytest.mark.parametrize(
    ("model", "options", "api", "variable"),
    [
        ("gpt-5.5", {}, "responses", "OPENAI_API_KEY"),
        ("gpt-5.5", {"base_url": "https://eu.api.openai.com/v1/"}, "responses", "OPENAI_API_KEY"),
        ("gpt-5.5", {"base_url": "http://api.openai.com/v1"}, "responses", None),
        ("gpt-5.5", {"base_url": "https://api.openai.com.example/v1"}, "chat", None),
        ("mine", {"base_url": "https://me.openai.azure.com/openai/v1"}, "responses", None),
        ("claude-opus-4-7", {}, "messages", "ANTHROPIC_API_KEY"),
        ("claude-opus-4-7", {"api_key_env": "MINE"}, "messages", "MINE"),
        ("c", {"base_url": "https://api.anthropic.com/v1/"}, "messages", "ANTHROPIC_API_KEY"),
        ("c", {"base_url": "https://api.anthropic.com/v1/", "api": "chat"}, "chat", "ANTHROPIC_API_KEY"),
        ("claude-opus-4-7", {"base_url": "http://localhost:4000/v1"}, "chat", None),
    ],
)
def test_the_api_and_the_key_go_by_the_address_and_the_name(monkeypatch, model, options, api, variable):
    for name in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    endpoint = endpoint_of(model, LLMOptions.checked(options))
    assert (endpoint.api, endpoint.key_variable) == (api, variable)


def test_the_users_base_url_gets_the_key_and_its_neighbours_do_not(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", GATEWAY)
    urls = [None, f"{GATEWAY}/", GATEWAY.replace("mine", "theirs"), GATEWAY.replace("https", "http")]
    variables = [endpoint_of("m", LLMOptions(base_url=url)).key_variable for url in urls]
    assert variables == ["OPENAI_API_KEY", "OPENAI_API_KEY", None, None]


def test_the_address_in_force_holds_no_secret(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"https://me:{KEY}@Gateway.example/mine/v1/?key={KEY}")
    assert address_of("m", LLMOptions()) == GATEWAY
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert address_of("m", LLMOptions()) == "https://api.openai.com/v1"


@pytest.mark.parametrize("named", [None, "MINE"])
def test_another_address_gets_nothing_of_the_environment_but_a_named_key(server, api, monkeypatch, named):
    for name, value in (FURTHER | {"MINE": "my-own-key"}).items():
        monkeypatch.setenv(name, value)
    with LLMServer() as other:
        LLMClient("m", api=api, **other.options, **({"api_key_env": named} if named else {})).ask("Hello.")
    assert KEY not in other.headers and "private" not in other.headers
    assert (other.requests[0].key == "my-own-key") == bool(named)


def test_the_users_own_address_gets_their_key_and_organisation(server, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "my-organisation")
    LLMClient("m").ask("Hello.")
    assert server.requests[0].key == KEY and "my-organisation" in server.headers


def test_a_server_that_wants_a_key_says_how_to_name_one(server):
    with LLMServer(key=KEY) as other, pytest.raises(UserError, match=r"sent none.*api_key_env"):
        LLMClient("m", **other.options).ask("Hello.")


def test_a_redirect_is_not_followed(server, api, monkeypatch):
    with LLMServer() as other:
        moved = Response("", 307, {"Location": f"{other.url}/chat/completions"})
        monkeypatch.setitem(FAULTS, "moved", lambda request, body: moved)
        server.outage = "moved"
        with pytest.raises(UserError, match="redirects"):
            LLMClient("m", api=api, retries=0).ask("Hello.")
    assert (server.received, other.received) == (1, 0)


def test_a_worker_gets_the_address_and_the_key_of_its_seats_alone(server, tmp_path):
    (tmp_path / JOURNAL).touch()
    manifest = line_up("coffee", {"roaster_A": "llm:claude-opus-4-7"}, options={"api": "messages"})
    given = _assignment(manifest, SimpleNamespace(folder=tmp_path), 1).environment
    assert given == {name: value for name, value in server.environment.items() if name != "OPENAI_API_KEY"}
