import gc
import signal

import pytest
from filelock import FileLock
from numba.core.dispatcher import Dispatcher

# A shell's background job ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    """By now torch, Numba and pandas are loaded, and the collector would go through them again and again."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(scope="session", autouse=True)
def _compile_each_kernel_once(tmp_path_factory):
    """A worker waits for a kernel that another is compiling, and then loads it from the cache."""
    folder, compile_alone = tmp_path_factory.getbasetemp().parent, Dispatcher.compile

    def compile_in_turn(kernel, signature):
        if kernel.__module__.startswith("numba."):
            return compile_alone(kernel, signature)
        with FileLock(folder / f"{kernel.__module__}.{kernel.__qualname__}.lock"):
            return compile_alone(kernel, signature)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Dispatcher, "compile", compile_in_turn)
        yield
