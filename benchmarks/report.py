"""How soon a report over many full episodes can be read: python -m benchmarks.report [MARKET]"""

import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Annotated

import typer

from market_core import find_market
from marketzoo.executors import Job, run_jobs
from marketzoo.records import find_records
from marketzoo.report import write_report
from marketzoo.runner import line_up
from marketzoo.runner.folders import folder_of
from tests.report.browser import chromium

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
        run_jobs(jobs)
        records, report = find_records(job.folder for job in jobs), folder / "report.html"
        start = time.process_time()
        write_report(records, report)
        took, size = time.process_time() - start, report.stat().st_size / 1e6
        print(f"{len(records)} episodes of {market}: {size:.1f} MB, written in {took:.1f} CPU-seconds")
        write_report(records[:1], folder / "one.html")

        places = {"leaderboard": "", "last transcript": f"page=transcript&agent=*&episode={len(records) - 1}"}
        with chromium() as browser:

            def seconds_to_open(file: Path, place: str) -> float:
                with browser.new_page() as page:
                    start = time.perf_counter()
                    page.goto(f"{file.as_uri()}#{place}", wait_until="commit")
                    page.wait_for_selector(PAINTED)
                    return time.perf_counter() - start

            for name, place in places.items():
                many, one = (
                    median(seconds_to_open(file, place) for _ in range(REPEATS))
                    for file in (report, folder / "one.html")
                )
                print(
                    f"The {name} is drawn in {many:.2f} s, {many / one:.1f} times as long as with one episode"
                )


if __name__ == "__main__":
    typer.run(main)
