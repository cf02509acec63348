import typer
from typer.testing import CliRunner

from marketzoo.cli.doctor import doctor
from tests.fake_llm import providers
from tests.llm.shop import buy
from tests.llm_server import Answer


def visit(*arguments):
    app = typer.Typer()
    app.command()(doctor)
    return CliRunner().invoke(app, ["llm:m", *arguments], catch_exceptions=False).stdout


def test_the_doctor_passes_a_sound_server_in_four_requests(server, api):
    server.provider = providers.OpenAI() if api == "responses" else providers.Provider()
    told = visit("--option", f"api={api}")
    assert "no further option" in told and "its reasoning" in told and server.received == 4
    assert ("Caching: yes" in told) == (api != "chat")


def test_the_doctor_names_the_options_that_a_poor_server_needs(server):
    server.context, server.answer = 4000, lambda request: buy(3) if request.schema else Answer("I talk.")
    assert "Add: --option tool_mode=json --option compact_after=2250" in visit()
