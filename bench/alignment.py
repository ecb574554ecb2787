"""Finds what is left of some lines of the project in a file of the reproducer."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from tokens import Token

OPENERS, CLOSERS, SELECTORS, STATEMENT_ENDS = {"(", "[", "{"}, {")", "]", "}"}, {".", "->", "::"}, {";", "{", "}"}
# What cured puts in the place of an expression that it cuts.
DEFAULTS = {"", "0", "1", "nullptr", "false", "{}"}


def depth_change(token: Token) -> int:
    return (token.text in OPENERS) - (token.text in CLOSERS)


def operand_end(tokens: list[Token], start: int) -> int:
    """An operand is a name, a literal or a bracket, with the members, calls and subscripts that follow it."""
    end, depth = start, 0
    while end < len(tokens):
        token = tokens[end]
        continues = token.is_operand and (end == start or tokens[end - 1].text in SELECTORS)
        if not (depth or continues or token.text in SELECTORS or token.text in ("(", "[")):
            break
        depth += depth_change(token)
        end += 1
    return end


def operand_start(tokens: list[Token], end: int) -> int:
    start, depth = end, 0
    while start > 0:
        token = tokens[start - 1]
        continues = start == end or tokens[start].text in SELECTORS | {"(", "["}
        if not (depth or token.text in SELECTORS or continues and (token.is_operand or token.text in (")", "]"))):
            break
        depth -= depth_change(token)
        start -= 1
    return start


@dataclass
class Remnant:
    """One copy of the lines, or of a part of them."""

    path: str
    tokens: list[Token]  # of that whole file
    places: dict[int, range]  # by the index of an old token, the tokens that stand for it

    def text(self, place: range) -> str:
        return " ".join(self.tokens[index].text for index in place)

    def is_cut(self, place: range) -> bool:
        return self.text(place).replace(" ", "") in DEFAULTS

    def between(self, before: int, after: int) -> range | None:
        if before not in self.places or after not in self.places:
            return None
        return range(self.places[before].stop, self.places[after].start)


def stands_alone(old: list[Token], index: int) -> bool:
    before = old[index - 1].text if index else ""
    after = old[index + 1].text if index + 1 < len(old) else ""
    return old[index].is_name and before not in SELECTORS and after not in SELECTORS | {"(", "["}


def stand_in(old: list[Token], index: int, remnant: Remnant) -> range | None:
    """Inlining puts an argument, a value or a member in the place of a name."""
    tokens, places = remnant.tokens, remnant.places
    if index in places:
        start = places[index].start
        selected = start > 0 and tokens[start - 1].text in SELECTORS
        return range(operand_start(tokens, start + 1), start + 1) if selected else None
    if (gap := remnant.between(index - 1, index + 1)) is not None:
        return gap
    if index - 1 in places and not old[index - 1].is_operand:
        return range(places[index - 1].stop, operand_end(tokens, places[index - 1].stop))
    if index + 1 in places and not old[index + 1].is_operand:
        return range(operand_start(tokens, places[index + 1].start), places[index + 1].start)
    return None


def add_semicolon(old: list[Token], remnant: Remnant) -> None:
    """A statement that cured wrote anew, as when a function became a variable, still ends where the old one did."""
    last, depth = max(remnant.places), 0
    semicolon = next((index for index in range(last + 1, len(old)) if old[index].text == ";"), None)
    for at in range(remnant.places[last].stop, len(remnant.tokens)):
        depth += depth_change(remnant.tokens[at])
        if semicolon is None or depth < 0 or remnant.tokens[at].text == "{":
            return
        if remnant.tokens[at].text == ";":
            remnant.places[semicolon] = range(at, at + 1)
            return


def align(old: list[Token], path: str, tokens: list[Token], run: range) -> Iterator[Remnant]:
    ours, theirs = ([(token.text, token.origin) for token in side] for side in (old, tokens[run.start:run.stop]))
    blocks = SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
    found = {one + step: run.start + other + step for one, other, size in blocks for step in range(size)}
    if not found:
        return
    remnant = Remnant(path, tokens, {index: range(at, at + 1) for index, at in found.items()})
    stand_ins = {index: stand_in(old, index, remnant) for index in range(len(old)) if stands_alone(old, index)}
    for index, place in stand_ins.items():
        others = {at for other, at in found.items() if other != index}
        if place and not remnant.is_cut(place) and others.isdisjoint(place):
            remnant.places[index] = place
    if len(remnant.places) > 1 or any(old[index].is_operand for index in found):
        add_semicolon(old, remnant)
        yield remnant
    yield from align(old, path, tokens, range(run.start, min(found.values())))
    yield from align(old, path, tokens, range(max(found.values()) + 1, run.stop))


def runs_from(old: list[Token], tokens: list[Token]) -> Iterator[range]:
    """Stretches of tokens from the old lines. Text from elsewhere may stand in one, but no statement of that."""
    origins = {token.origin for token in old}
    run: range | None = None
    for index, token in enumerate(tokens):
        if token.origin in origins:
            run = range(run.start if run else index, index + 1)
        elif run and token.text == ";":
            yield run
            run = None
    if run:
        yield run


def remnants_of(old: list[Token], files: dict[str, list[Token]]) -> list[Remnant]:
    runs = ((path, tokens, run) for path, tokens in files.items() for run in runs_from(old, tokens))
    return [remnant for path, tokens, run in runs for remnant in align(old, path, tokens, run)]
