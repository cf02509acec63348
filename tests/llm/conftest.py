import pytest

from market_agents.llm import LLMPlayer
from tests.llm_server import llm_server  # noqa: F401


@pytest.fixture
def server(request):
    return request.getfixturevalue("llm_server")


@pytest.fixture(params=["chat", "responses", "messages"])
def api(request):
    return request.param


@pytest.fixture
def model(server, api):
    """Builds a player that talks to the test server, on each API in turn."""
    return lambda **options: LLMPlayer("test-model", **{**server.options, "api": api, **options})
