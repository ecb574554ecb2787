"""Tells for each token of a reproducer which line of the project it came from.

The resumable state has the origins of the search's best program. The reproducer is that program, with at most
another layout, other file names and the lines that print the error; so the two are matched token by token.
"""

from __future__ import annotations

import json
from bisect import bisect_right
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from tokens import Token, read_text, split

STATE = ".cured/state"
CODE_KINDS = ("code", "ptx", "runtime-code")


def code_files(out: Path) -> list[str]:
    """Within out/repro."""
    return [file["path"] for file in json.loads((out / "result.json").read_text())["files"] if is_code(file)]


def is_code(file: dict[str, Any]) -> bool:
    return file["kind"] in CODE_KINDS


def stored_tokens(state: Path, file: dict[str, Any]) -> list[Token]:
    tokens = split(read_text(state / "store" / file["hash"]), file["path"])
    if "origins" not in file:
        return tokens
    numbers = [int(word) for word in file["origins"]["runs"].split()]
    offsets, paths = numbers[::3], file["origins"]["paths"]
    places = [(paths[path - 1], line) if path else None for path, line in zip(numbers[1::3], numbers[2::3])]
    return [replace(token, origin=places[bisect_right(offsets, token.start) - 1]) for token in tokens]


def best_program(state: Path) -> list[list[Token]]:
    if (state / "search.json").exists():
        program = json.loads((state / "search.json").read_text())["best"]
    else:
        program = json.loads((state / "reduction.json").read_text())["subject"]["program"]
    return [stored_tokens(state, file) for file in program["files"] if is_code(file)]


def common_tokens(left: list[Token], right: list[Token]) -> dict[int, int]:
    """From indices of the left to those of the right."""
    matcher = SequenceMatcher(None, [token.text for token in left], [token.text for token in right], autojunk=False)
    return {one + step: other + step for one, other, size in matcher.get_matching_blocks() for step in range(size)}


def with_origins(tokens: list[Token], program: list[list[Token]]) -> list[Token]:
    pairings = [(common_tokens(tokens, stored), stored) for stored in program]
    common, stored = max(pairings, key=lambda pair: (len(pair[0]), -len(pair[1])), default=({}, []))
    origins = {index: stored[other].origin for index, other in common.items()}
    return [replace(token, origin=origins.get(index)) for index, token in enumerate(tokens)]


def reproducer_tokens(out: Path) -> dict[str, list[Token]]:
    program = best_program(out / STATE)
    return {path: with_origins(split(read_text(out / "repro" / path)), program) for path in code_files(out)}
