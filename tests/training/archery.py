"""A market whose best policy is known: a shot loses its squared distance from the day's target.

Targets are uniform on [-0.2, 0.8]. So the best policy loses nothing, and the best constant plan is 0.3, which
loses 1/12 a day. A shot's `cost` is its position, so that under a penalty p the best shot is p/2 to the left.
"""

import numpy as np

from market_agents.names import plain_baseline
from market_core import Call, Config, Decoder, Executor, Market, MarketSpec, Tool, Whole
from market_core.seeds import uniforms
from market_wrappers import PlanPlayer

MARKS = 1000
FIFTHS = (-0.2, 0.0, 0.2, 0.4, 0.6, 0.8)


class ArcheryConfig(Config):
    days: int = 8
    gauge: str = "target"
    mirror: bool = False


class Archer(Executor):
    def summary(self, view):
        return np.array(view, np.float32)

    def follow(self, plan):
        self.mark = round(float(plan[0]) * MARKS)

    def next_call(self, view):
        return Call("shoot", {"mark": self.mark})


class Sight(Decoder):
    """Beside the idle shot, one action for each fifth. Those far from the target are masked."""

    def features(self, view):
        return np.array(view, np.float32)

    def mask(self, view):
        return np.array([1, *(abs(mark - view[0]) < 0.65 for mark in FIFTHS)], np.int8)

    def call(self, view, action):
        return Call("shoot", {"mark": round(FIFTHS[action - 1] * MARKS)}) if action else Archery.idle


class Archery(Market):
    name = "archery"
    idle = Call("shoot", {"mark": -MARKS})
    agents = ("left", "right", "coach")
    tools = (Tool("shoot", "Shoot at a mark.", Whole("mark", "Where.", -MARKS, MARKS)),)
    plan_names = ("aim",)
    action_names = ("idle", *(f"aim at {mark}" for mark in FIFTHS))

    def __init__(self, config):
        super().__init__(config)
        self.observation_names = self.summary_names = self.feature_names = (config.gauge, "progress")

    def start(self):
        self.today = 0
        self.targets = uniforms(self.seed, "target", np.arange(self.config.days + 1)) - 0.2
        self.points, self.costs = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, 0.0)

    @property
    def day(self):
        return self.today

    def role(self, agent):
        return "coach" if agent == "coach" else "archer"

    def awake(self):
        return self.agents if self.today < self.config.days else ()

    def order(self, awake):
        return awake

    def apply(self, agent, tool, arguments):
        shot = arguments["mark"] / MARKS
        side = -1 if self.config.mirror and agent == "coach" else 1
        self.points[agent] -= float(shot - side * self.targets[self.today]) ** 2
        self.costs[agent] += shot
        return {}

    def end_round(self):
        self.today += 1

    def briefing(self, agent):
        return "Hit the target."

    def describe(self, agent):
        return f"The target is at {self.targets[self.today]:.3f}."

    def view(self, agent):
        return self.targets[self.today], self.today / self.config.days

    def observe(self, agent):
        return np.array(self.view(agent), np.float32)

    def executor(self, agent):
        return Archer()

    def decoder(self, agent):
        return Sight()

    def teacher(self, agent, actions):
        """It aims at the mirror image, so no reward could teach the same."""
        mark = 0.6 - self.targets[self.today]
        if actions == "plan":
            return lambda mask: np.array([mark], np.float32)
        return lambda mask: 1 + np.where(mask[1:], np.abs(np.subtract(FIFTHS, mark)), np.inf).argmin()

    def total_rewards(self):
        return list(self.points.values())

    def total_costs(self):
        return list(self.costs.values())

    def scores(self):
        return {agent: {"points": points, "motto": "Aim true."} for agent, points in self.points.items()}


SPEC = MarketSpec(
    Archery,
    ArcheryConfig,
    seat="left",
    headline="points",
    baselines={"heuristic": plain_baseline(lambda: PlanPlayer(lambda summary: [0.25]))},
    training={"steps": 256, "num_envs": 8, "n_steps": 16, "batch_size": 64, "gamma": 0, "net_arch": [8]},
)
