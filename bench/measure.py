"""Builds one case cleanly, reduces it with cured, and checks the result against the case."""

from __future__ import annotations

import json
import shlex
import shutil
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

from cases import Case
from checks import Checked, check
from setting import Failed, Setting, last_lines, run_logged, within

# What cured may take, once its time is up, to check and write its result.
GRACE_SECONDS = 60


@dataclass(frozen=True)
class Plan:
    jobs: int
    max_time: float | None = None
    times_build: bool = True
    recorded: Path | None = None  # an earlier --keep folder, whose results are checked in place of new ones

    def folder_name(self, case: Case) -> str:
        return f"{case.name}-j{self.jobs}"


@dataclass
class Measurement:
    name: str
    jobs: int
    build_seconds: float | None
    seconds: float
    tenth_seconds: float | None
    candidates_a_second: float | None
    widest_batch_a_second: float | None
    result: dict[str, Any]  # result.json
    checked: Checked

    @property
    def multiple(self) -> float | None:
        return self.in_clean_builds(self.seconds)

    def in_clean_builds(self, seconds: float | None) -> float | None:
        return seconds / self.build_seconds if seconds and self.build_seconds else None

    def stage_seconds(self, stage: str) -> float:
        return float((self.result.get("stats") or {}).get(stage, {}).get("seconds", 0))

    @property
    def compiled_share(self) -> float | None:
        counts = self.result["candidates"]
        return 1 - counts["broken"] / counts["built"] if counts["built"] else None

    @property
    def peak_mebibytes(self) -> float | None:
        peak = (self.result.get("stats") or {}).get("peak_memory_bytes")
        return peak / 2**20 if peak else None


def time_clean_build(case: Case, folder: Path, jobs: int) -> float:
    copy = folder / "clean-build"
    shutil.copytree(case.project, copy)
    status, seconds = run_logged(["sh", "-c", case.build], folder / "build.log", jobs, copy)
    shutil.rmtree(copy)
    if status != 0 and case.error not in ("build-error", "compiler-crash"):
        raise Failed(f"the clean build failed:{last_lines(folder / 'build.log')}")
    return seconds


def seconds_to_a_tenth(steps: list[dict[str, Any]], tokens: int) -> float | None:
    return next((step["at"] for step in steps if step["accepted"] and step["tokens"] * 10 <= tokens), None)


def candidates_a_second(steps: list[dict[str, Any]]) -> float | None:
    """From the start of the first to the end of the last."""
    if not steps:
        return None
    span: float = max(step["at"] for step in steps) - min(step["at"] - step["seconds"] for step in steps)
    return len(steps) / span


def widest_batch(steps: list[dict[str, Any]]) -> list[dict[str, Any]]:
    batches = [list(batch) for _, batch in groupby(steps, itemgetter("batch"))]
    return max(batches, key=len, default=[])


def reduce(case: Case, setting: Setting, plan: Plan, folder: Path) -> float:
    """Returns the seconds."""
    words = [str(setting.cured), f"--gpu={setting.gpu}", f"--error={case.error}", f"--build={case.build}"]
    words += [f"--run={case.run}", *shlex.split(case.options), f"-j{plan.jobs}", f"--trace={folder / 'trace.jsonl'}"]
    words += ["-o", str(folder / "out"), str(case.project)]
    if plan.max_time:
        words = within(plan.max_time + GRACE_SECONDS, [words[0], f"--max-time={plan.max_time:g}s", *words[1:]])
    status, seconds = run_logged(words, folder / "cured.log", plan.jobs, case.project.parent)
    if status != 0:
        raise Failed(f"cured exited with {status}:{last_lines(folder / 'cured.log')}")
    return seconds


def measure(case: Case, setting: Setting, plan: Plan) -> Measurement:
    folder = setting.work / plan.folder_name(case)
    folder.mkdir()
    record = plan.recorded / folder.name if plan.recorded else folder
    build_seconds = time_clean_build(case, folder, plan.jobs) if plan.times_build else None
    seconds = None if plan.recorded else reduce(case, setting, plan, folder)
    out = record / "out"
    if not (out / "result.json").exists():
        raise Failed(f"there is no result in {out}")
    result = json.loads((out / "result.json").read_text())
    steps = [json.loads(line) for line in (record / "trace.jsonl").read_text().splitlines()]
    tenth = seconds_to_a_tenth(steps, result["before"]["tokens"])
    checked = check(case, setting, out, folder)
    seconds = seconds or result["seconds"]
    rates = candidates_a_second(steps), candidates_a_second(widest_batch(steps))
    return Measurement(case.name, plan.jobs, build_seconds, seconds, tenth, *rates, result, checked)
