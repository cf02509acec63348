PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test lint docs trainers inspect trl install

demo: .venv/.base
	$(BIN)/marketzoo demo

test: .venv/.full
	$(BIN)/pytest -q --numprocesses 2 --dist loadfile

lint: .venv/.full
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.full
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict --quiet

install: .venv/.full

# The trainers pin different versions of Gymnasium and torch, so each has an environment of its own.
TRAINERS := supersuit_sb3 maskable_ppo torchrl_mappo rllib_ppo tianshou_dqn
NEEDS_supersuit_sb3 := stable-baselines3 supersuit
NEEDS_maskable_ppo := sb3-contrib
NEEDS_torchrl_mappo := torchrl
NEEDS_rllib_ppo := torch "ray[rllib]>=2.40,<2.62"
NEEDS_tianshou_dqn := "tianshou>=2"

trainers: $(TRAINERS:%=trainer-%)

trainer-%: .venv-trainers/%/.installed
	.venv-trainers/$*/bin/python examples/trainers/$*.py

# So have Inspect, which needs an older fsspec than the other extras bring, and TRL.
NEEDS_inspect := --editable ".[inspect]" pytest
NEEDS_trl := --editable ".[trl]"

inspect: .venv-trainers/inspect/.installed
	.venv-trainers/inspect/bin/pytest -q tests/scenarios/test_inspect.py

trl: .venv-trainers/trl/.installed
	HF_HUB_DISABLE_TELEMETRY=1 .venv-trainers/trl/bin/python examples/language_models/warm_up.py runs/warm
	HF_HUB_DISABLE_TELEMETRY=1 .venv-trainers/trl/bin/python examples/language_models/trl_grpo.py runs/warm

.PRECIOUS: .venv-trainers/%/.installed
.venv-trainers/%/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet --constraint constraints.txt --editable . $(NEEDS_$*)
	@touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/python
	@echo "Installing marketzoo in .venv ..."
	$(PIP) --editable .
	@touch $@

.venv/.full: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing marketzoo with every extra in .venv ..."
	$(PIP) --editable ".[rl,ray,anthropic,mcp,bench,docs,dev]"
	@touch $@ .venv/.base
