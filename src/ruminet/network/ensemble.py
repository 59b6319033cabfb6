"""Many networks trained alike, and the stages of learning that they have been through."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Self

import numpy as np

from ruminet.network import archive
from ruminet.network.layout import USUAL_SIZE, Loop, split
from ruminet.network.lexicon import Lexicon
from ruminet.network.parameters import NEGATIVE, VALENCES, FixedModel, FixedTraining
from ruminet.network.plain import Layers
from ruminet.records import suggestion

# The fields of an ensemble that have a row for each network.
BY_NETWORK = "numbers", "inputs", "targets", "weights", "epochs", "converged", "errors"


@dataclass(frozen=True, eq=False, repr=False)
class Stage:
    """One spell of learning."""

    name: str  # "training", "overtraining", "recovery" or "learning"
    epochs: np.ndarray  # (networks,)
    frequency: np.ndarray  # (words,): ordinary presentations in each epoch
    ruminate: np.ndarray  # (words,): ruminating ones
    rumination: int  # the further passes of each of those
    feedback: bool
    training: FixedTraining

    def __repr__(self) -> str:
        least, most = self.epochs.min(), self.epochs.max()
        epochs = f"{least}" if least == most else f"{least} to {most}"
        met = np.count_nonzero(self.frequency + self.ruminate)
        text = f"{self.name}: {epochs} epochs on {met} words"
        if self.ruminate.any():
            text += f", ruminating on {np.count_nonzero(self.ruminate)}"
        return f"<{text}>" if self.feedback else f"<{text}, loop off>"


@dataclass(frozen=True, eq=False, repr=False)
class Ensemble:
    """Networks trained alike. Arrays have the network as their first axis.

    `epochs`, `converged` and `errors` describe the first training, also after later learning.
    `history` has a stage for each spell of learning, with its `name`, `epochs`, `frequency`,
    `ruminate`, `rumination`, `feedback` and `training`.
    """

    model: FixedModel
    training: FixedTraining
    lexicon: Lexicon
    seed: int
    numbers: np.ndarray  # each network's number, which decides its random draws
    inputs: np.ndarray  # (networks, words, input units)
    targets: np.ndarray  # (networks, words, semantic units + 2)
    weights: np.ndarray  # (networks, weights); see `layers`
    epochs: np.ndarray  # how many each network trained for
    converged: np.ndarray  # whether it reached the criterion
    errors: np.ndarray  # (networks, max_epochs, 2): semantic and valence MSE; NaN after it stops
    overtrained: np.ndarray  # (words,): True for the picked words, which results report apart
    history: tuple[Stage, ...] = ()

    def __len__(self) -> int:
        return len(self.weights)

    def __repr__(self) -> str:
        words, converged = len(self.lexicon.words), self.converged.sum()
        later = [stage for stage in self.history if stage.name != "training"]
        stages = "".join(f"; then {repr(stage)[1:-1]}" for stage in later[:3])
        if len(later) > 3:
            stages += f"; and {len(later) - 3} more"
        return f"<Ensemble of {len(self)} networks on {words} words, {converged} converged{stages}>"

    @property
    def usable(self) -> np.ndarray:
        """The networks that results rest on: the converged ones, or all if the criterion is 0."""
        return self.converged | (self.training.criterion == 0)

    @property
    def valence(self) -> np.ndarray:
        """Each word's valence, as an index into (positive, negative, neutral)."""
        return np.array([VALENCES.index(each) for each in self.lexicon.valence])

    @property
    def meanings(self) -> np.ndarray:
        """The semantic targets, of shape (networks, words, semantic units)."""
        return self.targets[..., :-2].astype(np.int8, copy=False)

    @property
    def layers(self) -> Layers:
        """The weights by their names in the equations: A, a, B, b, C, c and D."""
        return Layers(*(np.moveaxis(each, -1, 0) for each in split(self.weights.T, self.loop())))

    def network(self, place: int) -> Layers:
        """One network's weights, as `ruminet.network.plain` takes them."""
        return Layers(*(each[place].copy() for each in self.layers))

    def loop(self, noise: float = 0.0) -> Loop:
        """The model as the kernels take it."""
        m = self.model
        sizes = m.input_units, m.hidden_units, m.semantic_units
        keep, k_input, feedback = m.coefficients
        keep, own = (keep, 0.0) if m.memory == "net_input" else (0.0, keep)
        usual = (True,) if sizes == USUAL_SIZE else ()
        return Loop(*sizes, keep, k_input, feedback, noise, own, m.gain, usual)

    def own(self, draw: Callable[[int], np.ndarray]) -> np.ndarray:
        """Each network's own row of `draw(rows)`, whichever others it is selected with."""
        return draw(int(self.numbers.max()) + 1)[self.numbers]

    def select(self, networks: Sequence[int] | np.ndarray) -> Self:
        """The networks at these places. Each keeps its number, and with it its random draws."""
        try:
            places = np.arange(len(self))[list(networks)]
        except (IndexError, TypeError):
            places = np.empty(0, int)
        if not places.size or places.ndim != 1:
            raise ValueError(
                f"Cannot select {networks!r:.60}: list some places from 0 to {len(self) - 1}."
            )
        history = tuple(replace(stage, epochs=stage.epochs[places]) for stage in self.history)
        parts = {part: getattr(self, part)[places] for part in BY_NETWORK}
        return replace(self, history=history, **parts)

    def pick(self, words: int | str | Sequence[str]) -> Self:
        """The same networks, with other words picked: the first so many negative ones, or these."""
        known = self.lexicon.words
        if isinstance(words, int | np.integer):
            negative = [known[i] for i in np.flatnonzero(self.valence == NEGATIVE)]
            if not 0 < words <= len(negative):
                raise ValueError(f"Cannot pick {words} of the {len(negative)} negative words.")
            words = negative[:words]
        words = [words] if isinstance(words, str) else words
        for word in words:
            if word not in known:
                raise ValueError(f"{word!r} is not in the lexicon. {suggestion(str(word), known)}")
        return replace(self, overtrained=np.array([word in words for word in known]))

    def save(self, path: str | PathLike[str]) -> None:
        """Write the ensemble to a file for `load`. If that fails, an older file stays whole."""
        records = {
            "seed": self.seed,
            "model": self.model.model_dump(),
            "training": self.training.model_dump(),
            "lexicon": vars(self.lexicon),
            "history": [vars(s) | {"training": s.training.model_dump()} for s in self.history],
        }
        arrays = {name: getattr(self, name) for name in (*BY_NETWORK, "overtrained")}
        archive.write(path, records | arrays)


def load(path: str | PathLike[str]) -> Ensemble:
    """The ensemble that `Ensemble.save` wrote. The file holds numbers and text, and no code.

    >>> import ruminet as rn, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     rn.overtrain(rn.train(networks=8)).save(f"{folder}/depressed.npz")
    ...     rn.load(f"{folder}/depressed.npz").history[-1]
    <overtraining: 100 epochs on 2 words>
    """
    saved = archive.read(path)
    try:
        saved["model"] = FixedModel(**saved["model"])
        saved["lexicon"] = Lexicon(**saved["lexicon"])
        for part in saved, *saved["history"]:
            part["training"] = FixedTraining(**part["training"])
        saved["history"] = tuple(Stage(**stage) for stage in saved["history"])
        found = Ensemble(**saved)
        # The kernels trust these shapes.
        networks, words, model = len(found), len(found.lexicon.words), found.model
        shapes = dict.fromkeys(["numbers", "epochs", "converged"], (networks,)) | {
            "inputs": (networks, words, model.input_units),
            "targets": (networks, words, model.semantic_units + 2),
            "weights": (networks, model.size),
            "overtrained": (words,),
        }
        for name, shape in shapes.items():
            if saved[name].shape != shape:
                raise ValueError(f"its {name} have the shape {saved[name].shape}, not {shape}")
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ValueError(f"Cannot load {path}: it is damaged ({error}).") from None
    return found
