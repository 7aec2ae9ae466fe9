"""Parses typed sentences into the words that are the fields' inputs."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from bbd_controller.core.errors import UserError

MAX_CHARACTERS = 10_000
_FILLERS = {
    *("a", "an", "the", "there", "theres", "is", "s", "to", "of", "on", "at", "that", "which"),
    *("object", "one", "thing", "find", "side"),
}
_QUESTION_FILLERS = {"relative", "from", "compared", "with", "respect", "in", "relation"}
_SYNONYMS = {
    **dict.fromkeys(("under", "underneath", "beneath"), "below"),
    "over": "above",
    "violet": "purple",
}
_PHRASES = {"left": "to the left of", "right": "to the right of"}


class Sentence(NamedTuple):
    target: str
    relation: str | None  # None asks for it.
    reference: str
    is_question: bool = False

    def __str__(self) -> str:
        if self.relation is None:
            return f"where is {self.target} relative to {self.reference}?"
        text = f"{self.target} {phrase(self.relation)} {self.reference}"
        return f"is {text}?" if self.is_question else text


def phrase(relation: str) -> str:
    return _PHRASES.get(relation, relation)


def parse(text: str, colours: Sequence[str], relations: Sequence[str]) -> list[Sentence]:
    """Return each sentence. They end at a line's end, or at any of . , ; ? and !"""
    if len(text) > MAX_CHARACTERS:
        raise UserError(f"the sentences are over {MAX_CHARACTERS:,} characters long")
    pieces = re.findall(r"[^.,;?!\n]+\??", text)
    pieces = [piece.strip() for piece in pieces if re.search(r"\w", piece)]
    if not pieces:
        raise UserError('there is no sentence; try "red to the left of green"')
    return [_sentence(piece, colours, relations) for piece in pieces]


def _sentence(text: str, colours: Sequence[str], relations: Sequence[str]) -> Sentence:
    known = {word.lower(): word for word in (*colours, *relations)}
    words = re.findall(r"\w+", text.lower())
    is_where = words[0] == "where"
    is_question = is_where or words[0] == "is" or text.endswith("?")
    fillers = (_FILLERS | (_QUESTION_FILLERS if is_where else set())) - set(known)
    words = [word for word in words[is_where:] if word not in fillers]
    words = [known.get(word) or known.get(_SYNONYMS.get(word, ""), word) for word in words]
    if len(words) < 3 - is_where or (is_where and len(words) > 2):
        raise UserError(
            f'cannot follow {text!r}; say "COLOUR RELATION COLOUR" or "where is COLOUR relative '
            f'to COLOUR", with the colours {", ".join(colours)} and the relations '
            f"{', '.join(relations)}"
        )
    # What stands before the first relation is a colour, and likewise after it: "dark red".
    places = [n for n, word in enumerate(words) if word in relations and 0 < n < len(words) - 1]
    at = places[0] if len(places) == 1 and "not" not in words else None
    target, *between, reference = (
        words if at is None else (" ".join(words[:at]), words[at], " ".join(words[at + 1 :]))
    )
    for kind, word, choice in (
        ("colour", target, colours),
        ("colour", reference, colours),
        *[("relation", " ".join(between), relations)] * (not is_where),
    ):
        if word not in choice:
            raise UserError(f"unknown {kind} {word!r}; the known ones are {', '.join(choice)}")
    if is_where and target == reference:
        raise UserError(f"{text!r} needs two colours that differ")
    return Sentence(target, None if is_where else between[0], reference, is_question)
