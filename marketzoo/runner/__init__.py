"""Recorded episodes. Run, resume, replay and fork are one loop over one journal."""

from marketzoo.runner.budget import Budget
from marketzoo.runner.episode import record_episode, replay_episode, run_episode
from marketzoo.runner.fork import fork_episode
from marketzoo.runner.lineup import line_up

__all__ = ["Budget", "fork_episode", "line_up", "record_episode", "replay_episode", "run_episode"]
