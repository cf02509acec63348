"""A trained policy as NumPy arrays, and the two members of a zip file that hold it. No pickles, no torch."""

import io
import json
import zlib
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, Self
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import AliasChoices, ConfigDict, Field, PositiveFloat, PositiveInt, model_validator

from market_core import Json, UserError
from market_core.config import Settings
from market_core.player import ActionKind
from market_files import Output

FORMAT = 3
"""Format 2 had no `by_seat`. Format 1 knew only plans, with `summary_names` and `plan_names`."""
DESCRIPTION = "marketzoo/policy.json"
WEIGHTS = "marketzoo/weights.bin"
"""Each layer's matrix, a row for each output, and then its biases. With several networks, each in turn."""
STORED = np.dtype("<f4")
LARGEST_MEMBER = 256 * 2**20
POLICY_FILE = Output("a policy", rb"(?s)marketzoo/weights\.binPK\x05\x06.{18}\Z")
"""The weights end the zip's own directory. An archive that merely holds a policy does not end so."""

Doubles = NDArray[np.float64]
Layer = tuple[NDArray[Any], NDArray[Any]]
"""A matrix with a row for each input, and biases."""
Activation = Literal["tanh", "relu"]
ACTIVATIONS: dict[str, Callable[[Doubles], Doubles]] = {
    "tanh": np.tanh,
    "relu": lambda values: np.maximum(values, 0),
}


class Scaling(Settings):
    """What SB3's `VecNormalize` did to the observations in training."""

    mean: tuple[float, ...]
    deviation: tuple[PositiveFloat, ...]
    limit: PositiveFloat


class Description(Settings):
    model_config = ConfigDict(extra="ignore")  # a later release may add fields within a format

    format: int = FORMAT
    market: str
    version: int
    seats: tuple[str, ...] = Field(min_length=1)
    """Where it was trained."""
    roles: tuple[str, ...]
    """It may take any seat of these roles."""
    by_role: bool = False
    by_seat: bool = False
    """Whether each role, or each seat, has a network of its own."""
    actions: ActionKind = "plan"
    observation_names: tuple[str, ...] = Field(
        validation_alias=AliasChoices("observation_names", "summary_names")
    )
    action_names: tuple[str, ...] = Field(validation_alias=AliasChoices("action_names", "plan_names"))
    """The entries of its plan, or its discrete actions."""
    hidden: tuple[PositiveInt, ...]
    """The widths of the hidden layers."""
    activation: Activation
    skip: bool = False
    """Whether the last layer also reads the observation, after the last hidden layer."""
    squashed: bool = False
    """Whether the last layer goes through tanh, as SAC's does, instead of being clipped."""
    scaling: Scaling | None = None
    training: Json | None = None
    """How `marketzoo train` made it, and how far it got."""

    @model_validator(mode="after")
    def _scales_every_entry(self) -> Self:
        if self.scaling and not len(self.scaling.mean) == len(self.scaling.deviation) == self.shapes[0][0]:
            raise ValueError("its scaling does not fit its observation")
        return self

    @property
    def owners(self) -> tuple[str, ...]:
        """The seat or role of each network. One that serves all the roles goes by the first."""
        return self.seats if self.by_seat else self.roles if self.by_role else self.roles[:1]

    @property
    def shapes(self) -> list[tuple[int, int]]:
        """Each layer's inputs and outputs."""
        observed = len(self.observation_names)
        *hidden, (inputs, outputs) = pairwise((observed, *self.hidden, len(self.action_names)))
        return [*hidden, (inputs + observed * (self.skip and bool(hidden)), outputs)]

    @property
    def size(self) -> int:
        """The number of weights in one network."""
        return sum((inputs + 1) * outputs for inputs, outputs in self.shapes)

    def layers(self, weights: NDArray[Any]) -> list[Layer]:
        """Views of one network's weights, or of a row of them for each of many networks."""
        found, rest = [], weights
        for inputs, outputs in self.shapes:
            matrix, biases, rest = np.split(rest, [inputs * outputs, (inputs + 1) * outputs], axis=-1)
            found.append((matrix.reshape(*weights.shape[:-1], outputs, inputs).swapaxes(-1, -2), biases))
        return found

    def outputs(self, layers: Sequence[Layer], observations: ArrayLike) -> Doubles:
        """In the layers' own precision. Many networks take observations as [row, network, entry]."""
        values = seen = np.asarray(observations, layers[0][0].dtype)
        if scaling := self.scaling:
            values = seen = ((seen - scaling.mean) / scaling.deviation).clip(-scaling.limit, scaling.limit)
        for layer in layers[:-1]:
            values = ACTIVATIONS[self.activation](_through(layer, values))
        return _through(
            layers[-1], np.concatenate([values, seen], -1) if self.skip and self.hidden else values
        )

    def choices(self, outputs: Doubles, masks: ArrayLike) -> NDArray[Any]:
        """The most likely plans, or allowed actions."""
        if self.actions == "discrete":
            return np.asarray(np.where(masks, outputs, -np.inf).argmax(axis=-1))
        return np.tanh(outputs) if self.squashed else outputs.clip(-1, 1)


def _through(layer: Layer, values: Doubles) -> Doubles:
    matrix, biases = layer
    product = values @ matrix if matrix.ndim == 2 else (values.swapaxes(0, 1) @ matrix).swapaxes(0, 1)
    return np.asarray(product + biases)


class Network:
    """From an observation, or a row for each world, to the policy's most likely plan or allowed action.

    It works in float64: in float32, one world and a batch round differently, and their episodes part.
    """

    batched = True

    def __init__(self, description: Description, weights: ArrayLike, number: int = 0) -> None:
        """Of several networks, it plays as the one with this number."""
        self.description = description
        self.weights = np.asarray(weights, STORED)
        if len(self.weights) != len(description.owners) * description.size:
            raise UserError("The weights do not fit the layers.")
        if not np.isfinite(self.weights).all():
            raise UserError("Some of the weights are not numbers.")
        own = self.weights.reshape(-1, description.size)[number].astype(np.float64)
        self._layers = [(matrix.copy(), biases) for matrix, biases in description.layers(own)]

    def of_seat(self, agent: str, role: str) -> "Network":
        owners, owner = self.description.owners, agent if self.description.by_seat else role
        return Network(self.description, self.weights, owners.index(owner)) if len(owners) > 1 else self

    def __call__(self, observations: ArrayLike, masks: ArrayLike = True) -> NDArray[Any]:
        return self.description.choices(self.outputs(observations), masks)

    def outputs(self, observations: ArrayLike) -> Doubles:
        return self.description.outputs(self._layers, observations)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self  # it never changes, so all worlds share it

    def write(self, path: Path, beside: io.BytesIO | None = None) -> None:
        """Whole or not at all. `beside` is a zip file whose members are kept."""
        contents = beside or io.BytesIO()
        with ZipFile(contents, "a", ZIP_DEFLATED) as archive:
            archive.writestr(DESCRIPTION, self.description.model_dump_json())
            archive.writestr(WEIGHTS, self.weights.tobytes())
        with POLICY_FILE.replacing(path) as file:
            file.write(contents.getvalue())


def read_network(path: Path) -> Network:
    if not path.is_file():
        raise UserError(f"There is no policy file {path}. `marketzoo train` makes one.")
    status = path.stat()
    return _read(path, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=16)
def _read(path: Path, stamp: tuple[int, ...]) -> Network:
    """Every seat of every world asks for the file, so it is read again only when `stamp` changes."""
    try:
        with ZipFile(path) as archive:
            if DESCRIPTION not in archive.namelist():
                raise UserError(
                    "It names no market. Save your own model with market_wrappers.sb3.save_policy."
                )
            stored = json.loads(_member(archive, DESCRIPTION))
            if stored["format"] > FORMAT:
                raise UserError(
                    f"It is in format {stored['format']}, and this release reads up to {FORMAT}. Upgrade it."
                )
            return Network(Description.checked(stored), np.frombuffer(_member(archive, WEIGHTS), STORED))
    except UserError as error:
        raise UserError(f"Can't use the policy {path}. {error}") from None
    except (BadZipFile, zlib.error, EOFError, ValueError, KeyError, TypeError, RuntimeError) as error:
        raise UserError(f"{path} is not a policy file, or is damaged: {error}") from None


def _member(archive: ZipFile, name: str) -> bytes:
    if archive.getinfo(name).file_size > LARGEST_MEMBER:
        raise UserError(f"Its {name} is larger than {LARGEST_MEMBER // 2**20} MB, the limit.")
    return archive.read(name)
