"""Carries a change of the project over to its reproducer, through the origins of the reproducer's text.

A hunk is a run of changed lines. Only the tokens that it changes must still be there: their neighbours may have
been cut, moved, inlined or laid out. New statements go beside the nearest statement of their block that is left.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby
from pathlib import Path

from alignment import SELECTORS, STATEMENT_ENDS, Remnant, depth_change, remnants_of, stands_alone
from tokens import Token, read_text, split, write_text

# How many tokens on either side of a change tell a true copy of it from a chance likeness.
NEIGHBOURS = 3

Line = list[Token]
Files = dict[str, list[Token]]


@dataclass(frozen=True)
class Hunk:
    before: list[Line]  # all of the old file above it
    old: list[Token]
    after: list[Line]
    new: list[Token]


@dataclass(frozen=True)
class Replacement:
    path: str
    start: int
    end: int
    text: str


def lines_of(text: str, path: str) -> list[Line]:
    return [list(line) for _, line in groupby(split(text, path), key=lambda token: token.origin)]


def spelling(tokens: list[Token]) -> tuple[str, ...]:
    return tuple(token.text for token in tokens)


def hunks_between(old_text: str, new_text: str, path: str) -> Iterator[Hunk]:
    old, new = lines_of(old_text, path), lines_of(new_text, path)
    ours, theirs = list(map(spelling, old)), list(map(spelling, new))
    for kind, first, end, new_first, new_end in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        if kind != "equal":
            yield Hunk(old[:first], sum(old[first:end], []), old[end:], sum(new[new_first:new_end], []))


def restated(new: list[Token], old: list[Token], remnant: Remnant) -> str:
    """The new text, with what stands for the old text's names in the reproducer."""
    names = {old[at].text: remnant.text(place) for at, place in remnant.places.items() if stands_alone(old, at)}
    selected = [False] + [token.text in SELECTORS for token in new]
    words = (token.text if is_member else names.get(token.text, token.text) for token, is_member in zip(new, selected))
    return f" {' '.join(words)} "


def changed_place(old: list[Token], changed: range, remnant: Remnant) -> range | None:
    left = [remnant.places[index] for index in changed if index in remnant.places]
    hull = range(left[0].start, left[-1].stop) if left else None
    if len(left) == len(changed):
        return hull
    if gap := remnant.between(changed.start - 1, changed.stop):
        return None if remnant.is_cut(gap) else gap
    if not hull or 2 * len(left) <= len(changed):
        return None
    depth = sum(depth_change(remnant.tokens[index]) for index in hull)
    return hull if depth == sum(depth_change(old[index]) for index in changed) else None


def insertion_offset(index: int, new: list[Token], remnant: Remnant) -> int | None:
    """Beside the nearest token that is left. `* 4` belongs to what stands before it, and `const` to what follows."""
    leans_forward = new[0].is_operand or new[0].text == "("
    for distance in range(NEIGHBOURS + 1):
        before, after = remnant.places.get(index - 1 - distance), remnant.places.get(index + distance)
        offsets = [remnant.tokens[before.stop - 1].end] if before else []
        offsets += [remnant.tokens[after.start].start] if after else []
        if offsets:
            return offsets[-1 if leans_forward else 0]
    return None


def replacement_in(remnant: Remnant, old: list[Token], changed: range, new: list[Token]) -> Replacement | None:
    text = restated(new, old, remnant)
    if not changed:
        offset = insertion_offset(changed.start, new, remnant)
        return None if offset is None else Replacement(remnant.path, offset, offset, text)
    place = changed_place(old, changed, remnant)
    if not place:
        return None
    return Replacement(remnant.path, remnant.tokens[place.start].start, remnant.tokens[place.stop - 1].end, text)


def change_tokens(hunk: Hunk, files: Files) -> Iterator[Replacement]:
    remnants = remnants_of(hunk.old, files)
    ours, theirs = spelling(hunk.old), spelling(hunk.new)
    for kind, first, end, new_first, new_end in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        around = range(first - NEIGHBOURS, end + NEIGHBOURS)
        found = []
        for remnant in remnants if kind != "equal" else []:
            if replacement := replacement_in(remnant, hunk.old, range(first, end), hunk.new[new_first:new_end]):
                found.append((sum(index in remnant.places for index in around), replacement))
        best = max((likeness for likeness, _ in found), default=0)
        yield from (replacement for likeness, replacement in found if likeness == best)


def within_block(lines: list[Line], direction: int) -> Iterator[Line]:
    """The lines, nearest first, up to the brace that ends the block in that direction."""
    depth = 0
    for line in lines[::direction]:
        for token in line[::direction]:
            depth += direction * ((token.text == "{") - (token.text == "}"))
            if depth < 0:
                return
        yield line


def statement_edge(remnant: Remnant, direction: int) -> int:
    """Forward, the offset of the start of the remnant's first statement; else of the end of its last."""
    tokens, indices = remnant.tokens, [index for place in remnant.places.values() for index in place]
    if direction > 0:
        ends = (index for index in range(min(indices) - 1, -1, -1) if tokens[index].text in STATEMENT_ENDS)
        return tokens[next(ends, min(indices) - 1) + 1].start
    ends = (index for index in range(max(indices), len(tokens)) if tokens[index].text in STATEMENT_ENDS)
    return tokens[next(ends, max(indices))].end


def add_lines(hunk: Hunk, files: Files) -> Iterator[Replacement]:
    for lines, direction in ((hunk.after, 1), (hunk.before, -1)):
        for line in within_block(lines, direction):
            remnants = remnants_of(line, files)
            best = max((len(remnant.places) for remnant in remnants), default=0)
            for remnant in (remnant for remnant in remnants if len(remnant.places) == best):
                offset = statement_edge(remnant, direction)
                for _, added in groupby(hunk.new, key=lambda token: token.origin):
                    yield Replacement(remnant.path, offset, offset, f"\n{restated(list(added), line, remnant)}\n")
            if remnants:
                return


def apply(replacements: list[Replacement], folder: Path) -> None:
    """Those at one offset keep their order. One that overlaps an earlier one is left out."""
    ordered = sorted(replacements, key=lambda replacement: (replacement.path, replacement.start, replacement.end))
    for path, group in groupby(ordered, key=lambda replacement: replacement.path):
        text, pieces, copied = read_text(folder / path), [], 0
        for replacement in group:
            if replacement.start >= copied:
                pieces += [text[copied:replacement.start], replacement.text]
                copied = replacement.end
        write_text(folder / path, "".join(pieces) + text[copied:])


def carry(hunks: list[Hunk], files: Files, folder: Path) -> int:
    """Changes the reproducer in the folder, whose tokens are `files`. Returns how many hunks found a place."""
    placed = [list((change_tokens if hunk.old else add_lines)(hunk, files)) for hunk in hunks]
    # Half of a move would delete the statement, and so mend anything.
    unplaced = [spelling(hunk.new) for hunk, found in zip(hunks, placed) if not hunk.old and not found]
    placed = [found for hunk, found in zip(hunks, placed) if hunk.new or spelling(hunk.old) not in unplaced]
    apply(sum(placed, []), folder)
    return sum(map(bool, placed))
