"""C++ and CUDA as lexical tokens, which are counted as cured counts them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

TOKEN = re.compile(
    r"""(?P<skipped>//[^\n]*|/\*.*?\*/|\\\n)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|(?<=include\ )<[^>\n]*>"""
    r"""|\.?\d(?:[eEpP][-+]|[\w.'])*|\w+|<<<|>>>|<<=|>>=|\.\.\.|::|->|\+\+|--|<<|>>|&&|\|\||\#\#|[-+*/%&|^!=<>]=|\S""",
    re.DOTALL,
)

Place = tuple[str, int]  # a file of the project, and a line


@dataclass(frozen=True)
class Token:
    text: str
    start: int
    origin: Place | None

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_name(self) -> bool:
        return self.text.isidentifier() and self.text != "return"

    @property
    def is_operand(self) -> bool:
        return self.is_name or self.text[-1].isalnum() and self.text != "return" or self.text[-1] in "\"'"


def read_text(path: Path) -> str:
    """One character for each byte, since cured's offsets count bytes."""
    return path.read_bytes().decode("latin-1")


def write_text(path: Path, text: str) -> None:
    path.write_bytes(text.encode("latin-1"))


def split(text: str, path: str = "") -> list[Token]:
    """Each token's origin is its own line of `path`."""
    tokens, line, counted = [], 1, 0
    for match in TOKEN.finditer(text):
        line += text.count("\n", counted, match.start())
        counted = match.start()
        if not match["skipped"]:
            tokens.append(Token(match[0], match.start(), (path, line)))
    return tokens
