"""How soon a report over many full episodes can be read: python -m benchmarks.report [MARKET]"""

import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Annotated

import typer
from playwright.sync_api import Browser

from market_core import find_market
from marketzoo.records import find_records
from marketzoo.report import write_report
from marketzoo.runner import Budget, line_up
from marketzoo.runner.folders import folder_of
from marketzoo.workers import Job, run_jobs
from marketzoo.workers.jobs import check_jobs
from tests.report.browser import launched

PLAYERS = ("heuristic", "random")
REPEATS = 3
PAINTED = "main[aria-busy=false] .canvas svg"


def main(
    market: Annotated[str, typer.Argument()] = "coffee",
    episodes: int = 100,
    keep: Annotated[Path | None, typer.Option(help="A folder that keeps the records for next time.")] = None,
) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, seat = (keep or Path(scratch)).resolve(), find_market(market).seat
        jobs = [
            Job(folder_of(folder / player, seed), line_up(market, {seat: player}, seed=seed))
            for player in PLAYERS
            for seed in range(episodes // len(PLAYERS))
        ]
        run_jobs(check_jobs(jobs, Budget()))
        records, report = find_records(job.folder for job in jobs), folder / "report.html"
        start = time.process_time()
        write_report(records, report)
        took, size = time.process_time() - start, report.stat().st_size / 1e6
        print(f"{len(records)} episodes of {market}: {size:.1f} MB, written in {took:.1f} CPU-seconds")
        write_report(records[:1], folder / "one.html")

        last = f"player={records[-1].manifest.label}&seed={records[-1].manifest.seed}"
        places = {"leaderboard": "", "last transcript": f"page=transcript&agent=*&{last}"}
        with launched("chromium") as browser:
            for name, place in places.items():
                seconds, cpu_seconds = time_to_open(browser, report, place)
                ratio = seconds / time_to_open(browser, folder / "one.html", place)[0]
                print(
                    f"The {name} is drawn in {seconds:.2f} s ({cpu_seconds:.2f} CPU-seconds), "
                    f"{ratio:.1f} times as long as in a report of one episode"
                )


def time_to_open(browser: Browser, file: Path, place: str) -> tuple[float, float]:
    """Medians, of the wall clock and of all Chromium's processes together, until the first chart is drawn."""
    system, seconds, cpu_seconds = browser.new_browser_cdp_session(), [], []

    def cpu_times() -> dict[int, float]:
        return {
            each["id"]: each["cpuTime"] for each in system.send("SystemInfo.getProcessInfo")["processInfo"]
        }

    for _ in range(REPEATS):
        with browser.new_page() as page:
            before, start = cpu_times(), time.perf_counter()
            page.goto(f"{file.as_uri()}#{place}", wait_until="commit")
            page.wait_for_selector(PAINTED)
            seconds.append(time.perf_counter() - start)
            cpu_seconds.append(sum(now - before.get(process, 0) for process, now in cpu_times().items()))
    return median(seconds), median(cpu_seconds)


if __name__ == "__main__":
    typer.run(main)
