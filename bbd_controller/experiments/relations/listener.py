"""Presents a sentence to the field architecture, and reads its answer."""

from collections.abc import Callable
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bbd_controller.adapters.hues import cell_px, hue_grid
from bbd_controller.brains import open_brain
from bbd_controller.brains.description_errors import require
from bbd_controller.brains.fields.ablation import Ablation
from bbd_controller.brains.fields.architecture_file import architecture_of
from bbd_controller.brains.fields.network import Network
from bbd_controller.core.errors import Failure, UserError
from bbd_controller.experiments.relations.config import RelationsConfig
from bbd_controller.experiments.relations.language import Sentence, parse, phrase

_WORDS = "target_word", "relation_word", "reference_word"
_CHANNELS = {
    "picture": "hue y x",
    "target_word": "colour",
    "relation_word": "relation",
    "reference_word": "colour",
    **dict.fromkeys(("asking", "where", "imagining", "yes", "no"), ""),
    **dict.fromkeys(("marked", "landmark"), "y x"),
    "objects": "colour y x",
    "answer": "relation",
}
_POLL_MS, _SILENCE_MS = 50, 1500


class Reply(NamedTuple):
    """Masks are (y, x) in the fields' cells, and empty if there is no match."""

    sentence: Sentence
    is_match: bool
    relations: list[str]  # Of the target to the reference: two, near a diagonal.
    target: np.ndarray
    reference: np.ndarray
    time_s: float  # Simulated time.

    @property
    def where(self) -> str:
        ways = " and ".join(map(phrase, self.relations))
        return f"{self.sentence.target} is {ways} {self.sentence.reference}"


class Listener:
    def __init__(self, config: RelationsConfig, ablation: Ablation | None = None) -> None:
        self._config, spec = config, architecture_of(open_brain(Path(config.brain)))
        for name, over in _CHANNELS.items():
            if [*(spec.inputs | spec.outputs).get(name, "?")] != over.split():
                raise UserError(f"{config.brain} needs an input or output {name}, over [{over}]")
        for name in config.tuning.lesioned:
            require("field", name, spec.fields, "tuning.lesion")
        self.colours, self.relations = (spec.dimensions[n].labels for n in ("colour", "relation"))
        self.network = Network(ablation.of(spec) if ablation else spec)
        self.network.set_tuning(config.tuning.lesioned, config.tuning.noise_scale)
        self.cell_px = 1.0

    def parse(self, text: str) -> list[Sentence]:
        return parse(text, self.colours, self.relations)

    def look(self, picture: np.ndarray, seed: int) -> None:
        shape = self.network.rates["picture"].shape
        self.network.reset(seed)
        self.network.run(0, picture=hue_grid(picture, shape, self._config.least_saturation))
        self.cell_px = cell_px(picture, shape)

    def imagine(self, seed: int) -> None:
        """Begin an empty map. From now on, a statement adds to it."""
        self.network.reset(seed)
        self.network.run(0, imagining=1)

    def hear(self, sentence: Sentence, watch: Callable[[], None] = lambda: None) -> Reply:
        network, rates = self.network, self.network.rates
        if rates["reference_word"].any():  # A pause, in which the last sentence's peaks die.
            network.run(_SILENCE_MS, asking=0, where=0, **dict.fromkeys(_WORDS, 0))
        choices = self.colours, self.relations, self.colours
        for name, word, choice in zip(_WORDS, sentence[:3], choices, strict=True):
            rates[name][...] = [word == each for each in choice]
        network.run(0, asking=sentence.is_question, where=sentence.relation is None)
        for polls in range(1, round(1000 * self._config.patience_s / _POLL_MS) + 1):
            network.run(_POLL_MS)
            watch()
            if (is_match := rates["yes"].item() > 0.5) or rates["no"].item() > 0.5:
                named = list(compress(self.relations, rates["answer"] > 0.5))
                target, reference = (rates[name] > 0.5 for name in ("marked", "landmark"))
                time_s = polls * _POLL_MS / 1000
                return Reply(sentence, is_match, named, target, reference, time_s)
        raise Failure(
            f'the fields have not settled on "{sentence}" after patience_s='
            f"{self._config.patience_s:g}; each object of the reference's colour takes 2 s"
        )

    def consider(self, sentence: Sentence) -> Reply:
        """Process a sentence about the map. Raises UserError if a premise cannot be added."""
        reply = self.hear(sentence)
        if reply.is_match or sentence.is_question:
            return reply
        if sentence.target == sentence.reference:
            raise UserError(f'"{sentence}" contradicts itself: a map has one object of a colour')
        actual = self.hear(sentence._replace(relation=None, is_question=True))
        if not actual.is_match:
            raise UserError(f'the map has no room for "{sentence}"; begin nearer to its middle')
        raise UserError(
            f'"{sentence}" contradicts the map of the premises before it, where {actual.where}. '
            "If they can all hold, give this one earlier"
        )

    def objects(self) -> dict[str, np.ndarray]:
        """Return a mask for each colour that is in the scene."""
        masks = zip(self.colours, self.network.rates["objects"] > 0.5, strict=True)
        return {colour: mask for colour, mask in masks if mask.any()}

    def middle_px(self, mask: np.ndarray) -> list[float] | None:
        """Return x and y from the top left; in a map, they are in cells."""
        cells = np.argwhere(mask)
        return ((cells.mean(axis=0) + 0.5) * self.cell_px)[::-1].tolist() if len(cells) else None
