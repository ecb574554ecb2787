"""A case is a failing project with the outcome to expect; corpus/README.md describes its keys and files."""

from __future__ import annotations

import re
import shlex
from dataclasses import dataclass, fields
from pathlib import Path

from tokens import read_text, split

CORPUS = Path(__file__).resolve().parent.parent / "corpus"
CHECKS = ("result", "blame", "finished", "keeps", "size", "fix", "memory")
TIMES_THE_EXPERT = 1.5


@dataclass(frozen=True)
class Case:
    name: str
    project: Path
    error: str
    build: str
    run: str
    needs: str
    culprit: str = ""
    prints: str = ""
    options: str = ""
    keeps: str = ""
    most: str = ""
    build_fix: str = ""
    gap: str = ""
    excuses: str = ""

    def file(self, name: str) -> Path | None:
        path = self.project.parent / name
        return path if path.exists() else None

    @property
    def most_tokens(self) -> int | None:
        if expert := self.file("expert.cu"):
            return int(TIMES_THE_EXPERT * len(split(read_text(expert))))
        return int(self.most) if self.most else None


def case_names(corpus: Path = CORPUS) -> list[str]:
    return sorted(path.parent.name for path in corpus.glob("*/CASE"))


def check_values(values: dict[str, str]) -> None:
    if missing := [key for key in ("error", "build", "run", "needs") if key not in values]:
        raise ValueError(f"it lacks {', '.join(missing)}")
    excuses = values.get("excuses", "").split()
    if not set(excuses) <= set(CHECKS) or bool(excuses) != bool(values.get("gap")):
        raise ValueError(f"gap and excuses go together, and the latter lists some of: {' '.join(CHECKS)}")
    if not values.get("most", "0").isdigit():
        raise ValueError("most is no number")
    for pattern in values.get("keeps", "").split():
        re.compile(pattern)


def read_case(name: str, corpus: Path = CORPUS) -> Case:
    path = corpus / name / "CASE"
    try:
        values = {key: value for key, _, value in (word.partition("=") for word in shlex.split(path.read_text(), True))}
        check_values(values)
    except (ValueError, re.error) as error:
        raise SystemExit(f"{path}: {error}\n  corpus/README.md describes the keys") from error
    keys = {field.name for field in fields(Case)} - {"name", "project"}
    return Case(name, corpus / name / "project", **{key: value for key, value in values.items() if key in keys})
