import compileall
import gc
import os
import signal
from contextlib import suppress

import pytest
from filelock import FileLock
from numba.core.dispatcher import Dispatcher

from market_agents import make_player
from market_core import find_market, play_episode
from market_wrappers import MarketVectorEnv

SLOWEST_FIRST = ("vending", "coffee2", "bazaar", "coffee", "swap")
SOURCE = ("market*", "*_env", "agents", "wrappers")

# A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes(config):
    """For the workers, and the many processes that their tests start."""
    os.environ["OMP_NUM_THREADS"] = "1"  # the cores are full, so BLAS's other threads would only spin
    for pattern in SOURCE:  # under PYTHONDONTWRITEBYTECODE, each process would parse it all again
        for folder in config.rootpath.glob(pattern):
            compileall.compile_dir(folder, quiet=1)


def pytest_collection_finish():
    """By now torch, Numba and pandas are loaded, and the collector would go through them again and again."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(scope="session", autouse=True)
def _compile_each_kernel_once(tmp_path_factory):
    """Workers share the markets out, and wait for a kernel that another is compiling."""
    folder, compile_alone = tmp_path_factory.getbasetemp().parent, Dispatcher.compile

    def compile_in_turn(kernel, signature):
        if kernel.__module__.startswith("numba."):
            return compile_alone(kernel, signature)
        with FileLock(folder / f"{kernel.__module__}.{kernel.__qualname__}.lock"):
            return compile_alone(kernel, signature)

    with pytest.MonkeyPatch.context() as patch:
        if "PYTEST_XDIST_WORKER" in os.environ:
            patch.setattr(Dispatcher, "compile", compile_in_turn)
            for name in SLOWEST_FIRST:
                with suppress(FileExistsError):
                    (folder / f"{name}.taken").touch(exist_ok=False)
                    compile_market(find_market(name))
        yield


def compile_market(spec):
    """In one process, since its batches and its single worlds share most of the work."""
    for actions, player in ("plan", "random"), ("discrete", "random_actions"):
        MarketVectorEnv(spec.name, actions=actions, teacher=True, **spec.quick).reset(seed=0)
        market = spec.build(**spec.quick)
        names = dict.fromkeys(market.agents, spec.opponent) | {spec.seat: player}
        play_episode(market, {agent: make_player(name, spec) for agent, name in names.items()}, 0)
        market.observe(spec.seat)
