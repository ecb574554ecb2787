"""A case is a failing project with the outcome to expect; corpus/README.md describes its keys."""

from __future__ import annotations

import shlex
from dataclasses import dataclass
from pathlib import Path

CORPUS = Path(__file__).resolve().parent.parent / "corpus"


@dataclass(frozen=True)
class Case:
    name: str
    project: Path
    error: str
    build: str
    run: str
    needs: str
    culprit: str
    prints: str
    options: str = ""


def corpus_names() -> list[str]:
    return sorted(path.parent.name for path in CORPUS.glob("*/CASE"))


def corpus_case(name: str) -> Case:
    words = shlex.split((CORPUS / name / "CASE").read_text(), comments=True)
    values = dict(word.split("=", 1) for word in words)
    keys = ("error", "build", "run", "needs", "culprit", "prints", "options")
    return Case(name, CORPUS / name / "project", **{key: values.get(key, "") for key in keys})
