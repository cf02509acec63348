"""Two workers against one, on the whole command with its start-up. Run it on a quiet machine.

python -m benchmarks.workers [--episodes N]
"""

import subprocess
import sys
import time

import typer

from marketzoo.cli.terminal import print_table


def timed(episodes: int, executor: str, workers: int) -> tuple[float, bytes]:
    command = [sys.executable, "-m", "marketzoo", "run", "coffee", "--seeds", f"0-{episodes - 1}", "--json"]
    start = time.perf_counter()
    scores = subprocess.check_output([*command, "--executor", executor, "--workers", str(workers)])
    return time.perf_counter() - start, scores


def main(episodes: int = 200) -> None:
    timed(1, "serial", 1)  # compiles
    rows, outputs = [], set()
    for executor in ("process", "ray"):
        (one, first), (two, second) = timed(episodes, executor, 1), timed(episodes, executor, 2)
        rows.append([executor, f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}"])
        outputs |= {first, second}
    agreement = "identical" if len(outputs) == 1 else "DIFFERENT"
    title = f"{episodes} recorded coffee episodes, with {agreement} scores"
    print_table(title, ["executor", "one worker, s", "two, s", "ratio"], rows)


if __name__ == "__main__":
    typer.run(main)
