"""How a journal and the process's memory grow with a run's length, with a model among five heuristics.

python -m benchmarks.long_runs
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from marketzoo.cli.terminal import print_table
from tests.llm_server import LLMServer

LENGTHS = (90, 900)
COMPACT_AFTER = 8000
"""Tokens. It is low, so that even the short run goes through many summaries."""
MEMORY_UNIT = 1 if sys.platform == "darwin" else 1024


def peak_megabytes(days: int, out: str, server: LLMServer) -> float:
    command = [
        sys.executable,
        "-m",
        "marketzoo",
        "run",
        "coffee",
        "--seat",
        "llm:test",
        "--out",
        out,
        "--json",
    ]
    command += ["--set", f"days={days}", "--set", "opening_cash=1000000"]  # or it goes bankrupt
    command += ["--option", f"compact_after={COMPACT_AFTER}", "--option", "keep_steps=4"]
    process = subprocess.Popen(command, env=os.environ | server.environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"The run of {days} days failed.")
    return usage.ru_maxrss * MEMORY_UNIT / 1e6


def measure(days: int) -> list[str]:
    with LLMServer(log_size=0) as server, tempfile.TemporaryDirectory() as out:
        playing = peak_megabytes(days, out, server)
        journal = Path(out, "seed_0", "journal.jsonl")
        size, requests = journal.stat().st_size, server.received
        os.truncate(journal, size - 1)  # tears off the end, so that the whole run is gone through again
        resuming = peak_megabytes(days, out, server)
    figures = f"{size / 1e6:.2f}", f"{size / days / 1e3:.1f}", f"{playing:.0f}", f"{resuming:.0f}"
    return [str(days), f"{requests:,}", *figures, str(server.received - requests)]


if __name__ == "__main__":
    measure(1)  # compiles, which takes more memory than any run
    columns = [
        "days",
        "requests",
        "journal, MB",
        "kB a day",
        "peak memory, MB",
        "on resuming, MB",
        "paid again",
    ]
    print_table("Coffee", columns, [measure(days) for days in LENGTHS], labels=0)
