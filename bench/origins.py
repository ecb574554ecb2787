"""Tells for each token of a reproducer which line of the project it came from.

The resumable state has the origins of the search's best program. The reproducer is that program with the lines that
print the error, and after a stop also with the cuts of the last step; so the two are matched token by token.
A replay has no origins in the project, and is matched with the project's device code.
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


def with_origins(tokens: list[Token], program: list[list[Token]]) -> list[Token]:
    """Where stretches of several stored files match, the longest counts."""
    texts, origins = [token.text for token in tokens], {}
    matchers = ((SequenceMatcher(None, texts, [token.text for token in file], False), file) for file in program)
    blocks = [(block, file) for matcher, file in matchers for block in matcher.get_matching_blocks()]
    for block, file in sorted(blocks, key=lambda pair: pair[0].size):
        origins.update({block.a + step: file[block.b + step].origin for step in range(block.size)})
    return [replace(token, origin=origins.get(index)) for index, token in enumerate(tokens)]


def is_replay(state: Path) -> bool:
    return bool(json.loads((state / "reduction.json").read_text())["subject"]["failure"].get("is_replay"))


def device_code(project: Path) -> list[list[Token]]:
    texts = {str(path.relative_to(project)): read_text(path) for path in sorted(project.rglob("*")) if path.is_file()}
    return [split(text, path) for path, text in texts.items() if "__global__" in text or "__device__" in text]


def without_main(tokens: list[Token]) -> list[Token]:
    """A replay's `main` is cured's own, however much it looks like the project's code."""
    start = max((at - 1 for at, token in enumerate(tokens) if token.text == "main"), default=len(tokens))
    return tokens[:start] + [replace(token, origin=None) for token in tokens[start:]]


def reproducer_tokens(out: Path, project: Path) -> dict[str, list[Token]]:
    program = device_code(project) if is_replay(out / STATE) else best_program(out / STATE)
    files = {path: with_origins(split(read_text(out / "repro" / path)), program) for path in code_files(out)}
    return {path: without_main(tokens) for path, tokens in files.items()} if is_replay(out / STATE) else files
