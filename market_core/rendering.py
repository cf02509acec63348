"""`render` for every env."""

import json
import re
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from market_core.charts import pixels_of
from market_core.errors import UserError, unknown
from market_core.market import Market

RENDER_MODES = ["human", "ansi", "rgb_array"]
RENDER_METADATA = {"render_modes": RENDER_MODES, "render_fps": 4}

Frame = str | NDArray[np.uint8] | None

_CONTROL_CHARACTERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out control characters, so that text from a user or a model can't steer a terminal."""
    return _CONTROL_CHARACTERS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def quoted(text: str) -> str:
    """On one line and in quotes, so that a player's words can't pass for a part of the observation."""
    return json.dumps(" ".join(text.split()), ensure_ascii=False)


def checked_render_mode(mode: str | None) -> str | None:
    if mode is not None and mode not in RENDER_MODES:
        raise UserError(unknown("render mode", mode, RENDER_MODES))
    return mode


def render(market: Market[Any], mode: str | None) -> Frame:
    if mode == "rgb_array":
        return pixels_of(market.picture())
    if mode == "ansi":
        return printable(market.overview())
    if mode == "human":
        print(printable(market.overview()))
    else:
        gymnasium.logger.warn("render() needs an env that was made with a render_mode.")
    return None
