"""OpenEnv's own client, against the server on loopback. `make openenv` runs these where it is installed."""

import asyncio
import re
import socket
import threading
from contextlib import contextmanager

import pytest

import marketzoo as zoo
from tests.manual import DOCS
from tests.runs.players import LEMONADE

openenv = pytest.importorskip("openenv.core")


def calling(tool, **arguments):
    return {"role": "assistant", "tool_calls": [{"function": {"name": tool, "arguments": arguments}}]}


@contextmanager
def served(**keywords):
    """Gives a maker of clients."""
    from marketzoo.adapters.openenv_server import app

    with address_of(app(**keywords)) as url:
        yield lambda: openenv.GenericEnvClient(base_url=url, message_timeout_s=300)


@contextmanager
def address_of(app):
    import uvicorn

    server = uvicorn.Server(uvicorn.Config(app, log_level="error"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := threading.Thread(target=server.run, args=[[listener]])).start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@pytest.mark.parametrize(
    ("fixed", "chosen", "reply"),
    [
        ({"market": LEMONADE, "days": 3}, {}, calling("sell", price=1.5)),
        ({"secret": 1}, {"scenario": "stepping_stone"}, calling("accept_swap", swap_id=1)),
    ],
)
def test_episodes_at_once_are_each_that_of_text_env(fixed, chosen, reply):
    async def play(client, seed, all_begun):
        env, total = zoo.text_env(**fixed, **chosen), 0
        async with client:
            found = await client.reset(seed=seed, **chosen)
            assert (found.observation["messages"], found.observation["tools"]) == env.reset(seed)
            await all_begun.wait()
            while not found.done:
                found = await client.step({"message": reply})
                assert (found.observation["messages"], found.reward, found.done) == env.step(reply)
                total += found.reward
            assert found.observation["conduct"] == ({} if chosen else None)
        return total

    async def play_all(connect):
        all_begun = asyncio.Barrier(8)
        return await asyncio.gather(*(play(connect(), seed, all_begun) for seed in range(8)))

    with served(**fixed) as connect:
        assert len(set(asyncio.run(play_all(connect)))) > 1


def test_several_seats_have_rewards_of_their_own_and_a_mistake_loses_nothing():
    with served(market=LEMONADE, seat=["north", "south"], days=1) as connect, connect().sync() as client:
        with pytest.raises(RuntimeError, match="reset"):
            client.step({"message": "Hello."})
        assert [*client.reset(market="swap").observation["tools"]] == ["north", "south"]
        with pytest.raises(RuntimeError, match="north, south"):
            client.step({"message": "Hello."})
        found = client.step({"message": {"north": calling("sell", price=1), "south": calling("stay_home")}})
        rewards = found.observation["rewards"]
        assert found.done and rewards["north"] > rewards["south"] == 0 and client.state()["step_count"] == 1


def test_the_manuals_client_plays_on_its_server(monkeypatch, capsys):
    _, server, client = re.findall(r"```python\n(.*?)```", (DOCS / "scenarios.md").read_text(), re.DOTALL)
    apps = []
    monkeypatch.setattr("uvicorn.run", lambda app, port: apps.append(app))
    exec(server, {})
    with address_of(*apps) as url:
        exec(client.replace('"http://localhost:8000"', f"{url!r}, message_timeout_s=300"), {})
    assert capsys.readouterr().out.startswith("0.0 ")
