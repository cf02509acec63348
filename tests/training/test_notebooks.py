"""Each notebook runs, at a small size, and draws something."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from tests.llm_server import LLMServer

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
SMALL = {
    "1_step_loop": "DAYS = 4",
    "2_training_ppo": "STAGES, STEPS_PER_STAGE, DAYS, SEEDS, ARENA_SEEDS = 1, 1, 4, 3, 1",
    "3_llm_agent": "DAYS = 2",
    "4_vectorised_rollouts": "PRICES, SEEDS, DAYS = 3, 2, 4",
    "5_six_firms": "STEPS, DAYS, SEEDS, RECORDED = 1, 6, 5, 1",
    "6_rival_operators": "DAYS = 3",
}
PATIENCE = 300


@pytest.fixture(autouse=True)
def _no_model_and_inline_plots(monkeypatch):
    for variable in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "OPENAI_MODEL", "MPLBACKEND"):
        monkeypatch.delenv(variable, raising=False)


def printed_by(name, folder):
    notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)
    (parameters,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ()))
    parameters.source += f"\n{SMALL[name]}"
    NotebookClient(notebook, timeout=PATIENCE, startup_timeout=PATIENCE).execute(cwd=folder)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert any("image/png" in output.get("data", ()) for output in outputs)
    return "".join(output.get("text", "") for output in outputs)


def test_every_notebook_is_run():
    assert {path.stem for path in NOTEBOOKS.glob("*.ipynb")} == set(SMALL)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("1_step_loop", "Did you mean 'post_listing'"),
        ("2_training_ppo", "heuristic: rating +0"),
        ("3_llm_agent", "the heuristic stands in"),
        ("4_vectorised_rollouts", "plays out the same again: True"),
        ("5_six_firms", "learners, shop to consumer"),
        ("6_rival_operators", "Let's all keep our prices"),
    ],
)
def test_it_runs_with_no_key(name, words, tmp_path):
    assert words in printed_by(name, tmp_path)


def test_the_llm_notebook_plays_a_model(tmp_path, monkeypatch):
    with LLMServer() as server:
        for variable, value in server.environment.items():
            monkeypatch.setenv(variable, value)
        printed = printed_by("3_llm_agent", tmp_path)
    assert server.requests
    assert not server.rejections
    assert "Tokens:" in printed
    assert "stands in" not in printed
