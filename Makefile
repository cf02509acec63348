PYTHON ?= python3
BIN := .venv/bin
PIP := -m pip install --quiet --disable-pip-version-check
LOCKED := $(BIN)/python $(PIP) --constraint lock.txt
EXTRAS := rl,ray,anthropic,mcp,bench,docs,dev
# One worker more than two cores need, since tests often wait for a server, a browser or a kernel.
# Files keep their order: xdist's own leaves those with a few long tests to the end, when a core stands idle.
TESTS := -m pytest -q --numprocesses 3 --dist loadfile --no-loadscope-reorder

.PHONY: demo test test-newest lock lint docs results peer trainers inspect openenv trl minari install

demo: .venv/.base
	$(BIN)/marketzoo demo

test: .venv/.full
	$(BIN)/python $(TESTS)

test-newest:
	$(PYTHON) -m venv --clear .venv-newest
	.venv-newest/bin/python $(PIP) --constraint constraints.txt --editable ".[$(EXTRAS)]"
	.venv-newest/bin/python $(TESTS)

# One lock serves every platform and every Python from 3.11. `make lock UPGRADE=` keeps the pins that still fit.
UPGRADE := --upgrade
lock:
	$(PYTHON) -m venv .venv-lock
	.venv-lock/bin/python $(PIP) "uv>=0.14"
	.venv-lock/bin/uv pip compile pyproject.toml --extra $(EXTRAS) --group build --constraint constraints.txt \
		--universal --python-version 3.11 --fork-strategy fewest --no-annotate \
		--custom-compile-command "make lock" --quiet $(UPGRADE) --output-file lock.txt

lint: .venv/.full
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.full
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs build --strict --quiet

# `make results PART=swap` measures one part of docs/results.md.
TRAINING_SEEDS := 3
results: .venv/.full
	$(BIN)/python -m results $(PART) --training-seeds $(TRAINING_SEEDS)

install: .venv/.full

# JaxMARL is the peer of `marketzoo bench`, and nothing else here needs JAX.
peer:
	$(PYTHON) -m venv .venv-peer
	.venv-peer/bin/python $(PIP) jaxmarl==0.2.0 jax==0.10.2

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

# So have Inspect, which needs an older fsspec than the other extras bring, OpenEnv, TRL and Minari.
NEEDS_inspect := --editable ".[inspect]" pytest filelock
NEEDS_openenv := --editable ".[openenv]" pytest filelock
NEEDS_trl := --editable ".[trl]"
NEEDS_minari := "minari[hdf5]"

minari: .venv-trainers/minari/.installed
	MINARI_DATASETS_PATH=$$(mktemp -d) .venv-trainers/minari/bin/python examples/minari_dataset.py

inspect: .venv-trainers/inspect/.installed
	.venv-trainers/inspect/bin/pytest -q tests/scenarios/test_inspect.py

openenv: .venv-trainers/openenv/.installed
	GRADIO_ANALYTICS_ENABLED=False HF_HUB_DISABLE_TELEMETRY=1 \
		.venv-trainers/openenv/bin/pytest -q tests/scenarios/test_openenv.py

trl: .venv-trainers/trl/.installed
	HF_HUB_DISABLE_TELEMETRY=1 .venv-trainers/trl/bin/python examples/language_models/warm_up.py runs/warm
	HF_HUB_DISABLE_TELEMETRY=1 .venv-trainers/trl/bin/python examples/language_models/trl_grpo.py runs/warm

.PRECIOUS: .venv-trainers/%/.installed
.venv-trainers/%/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python $(PIP) --constraint constraints.txt --editable . $(NEEDS_$*)
	@touch $@

# pip would fetch the newest build backend for an isolated build, whatever the lock says.
.venv/.backend: lock.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(LOCKED) hatchling editables
	@touch $@

.venv/.base: pyproject.toml .venv/.backend
	@echo "Installing marketzoo in .venv ..."
	$(LOCKED) --no-build-isolation --editable .
	@touch $@

.venv/.full: pyproject.toml .venv/.backend
	@echo "Installing marketzoo with every extra in .venv ..."
	$(LOCKED) --no-build-isolation --editable ".[$(EXTRAS)]"
	@touch $@ .venv/.base
