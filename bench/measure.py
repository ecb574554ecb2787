"""Builds one case cleanly, reduces it with cured, and checks the result against the case."""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cases import Case


class Failed(Exception):
    """A row has no result."""


@dataclass(frozen=True)
class Setting:
    cured: Path
    gpu: str
    work: Path


@dataclass
class Measurement:
    name: str
    jobs: int
    build_seconds: float
    seconds: float
    tenth_seconds: float | None
    result: dict[str, Any]  # result.json
    kept_whole: bool
    faults: list[str] = field(default_factory=list)

    @property
    def multiple(self) -> float:
        return self.seconds / self.build_seconds

    @property
    def compiled_share(self) -> float | None:
        counts = self.result["candidates"]
        return 1 - counts["broken"] / counts["built"] if counts["built"] else None

    @property
    def peak_mebibytes(self) -> float | None:
        peak = (self.result.get("stats") or {}).get("peak_memory_bytes")
        return peak / 2**20 if peak else None


def add_setting_options(parser: argparse.ArgumentParser) -> None:
    default = Path(__file__).resolve().parent.parent / "build/bin/cured"
    parser.add_argument("--cured", type=Path, default=default, help="the binary (default: build/bin/cured)")
    parser.add_argument("--gpu", default="auto", help="as for cured")
    parser.add_argument("--cores", help="the cores that everything runs on, as for taskset: 0,1 or 0-15")
    parser.add_argument("--keep", type=Path, help="keep projects, outputs and logs in this new folder")


@contextmanager
def setting_from(arguments: argparse.Namespace) -> Iterator[Setting]:
    if not os.access(arguments.cured, os.X_OK):
        raise SystemExit(f"there is no {arguments.cured}; run make, or name the binary with --cured")
    if arguments.keep and arguments.keep.exists():
        raise SystemExit(f"{arguments.keep} exists; give --keep a new folder")
    if arguments.cores:
        subprocess.run(["taskset", "-pc", arguments.cores, str(os.getpid())], check=True, stdout=subprocess.DEVNULL)
    with tempfile.TemporaryDirectory(prefix="cured-bench.") as temporary:
        work = (arguments.keep or Path(temporary)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        yield Setting(arguments.cured.resolve(), arguments.gpu, work)


def core_count() -> int:
    return len(os.sched_getaffinity(0))


def run_logged(words: list[str], log: Path, jobs: int, folder: Path | None = None) -> tuple[int, float]:
    """Returns the exit status and the seconds. Builds get `jobs` jobs and no ccache."""
    parallel = {"CMAKE_BUILD_PARALLEL_LEVEL": str(jobs), "MAKEFLAGS": f"-j{jobs}", "CCACHE_DISABLE": "1"}
    environment = {name: value for name, value in {**os.environ, **parallel}.items() if name != "MAKELEVEL"}
    with log.open("w") as output:
        start = time.monotonic()
        status = subprocess.call(words, cwd=folder, env=environment, stdout=output, stderr=output)
        return status, time.monotonic() - start


def last_lines(log: Path) -> str:
    return "".join(f"\n    {line}" for line in log.read_text(errors="replace").splitlines()[-6:])


def time_clean_build(case: Case, folder: Path, jobs: int) -> float:
    copy = folder / "clean-build"
    shutil.copytree(case.project, copy)
    status, seconds = run_logged(["sh", "-c", case.build], folder / "build.log", jobs, copy)
    shutil.rmtree(copy)
    if status != 0 and case.error not in ("build-error", "compiler-crash"):
        raise Failed(f"the clean build failed:{last_lines(folder / 'build.log')}")
    return seconds


def seconds_to_a_tenth(trace: Path, tokens: int) -> float | None:
    steps = map(json.loads, trace.read_text().splitlines())
    return next((step["at"] for step in steps if step["accepted"] and step["tokens"] * 10 <= tokens), None)


def expected_output(case: Case, result: dict[str, Any]) -> str:
    """A pattern. Where cured shrank a number to its threshold, the message's numbers move with it."""
    threshold = r"with \d+ (in place of \d+|for the (grid size|block size|dynamic shared memory))$"
    has_threshold = any(re.search(threshold, matter) for matter in result["matters"])
    return re.sub(r"\b\d+\b", r"\\d+", re.escape(case.prints)) if has_threshold else re.escape(case.prints)


def find_faults(case: Case, result: dict[str, Any], report: str) -> list[str]:
    faults = []
    origin = result["origin"]
    actual = re.search(r"Actual output:\*\*\n(`{3,})text\n(.*?)^\1$", report, re.DOTALL | re.MULTILINE)
    output = actual[2] if actual else ""
    # A compiler names the culprit only in its message.
    blamed = output if case.needs == "none" else f"{origin['kernel']} {origin['function']}"
    if case.culprit and not re.search(rf"(?<![A-Za-z_]){re.escape(case.culprit)}", blamed):
        faults.append(f"does not blame {case.culprit}")
    if not re.search(expected_output(case, result), output) and result["error"] not in output:
        faults.append(f"prints neither '{case.prints}' nor {result['error']}")
    if result["status"] != "minimal":
        faults.append("was stopped")
    return faults


def measure(case: Case, setting: Setting, jobs: int) -> Measurement:
    folder = setting.work / f"{case.name}-j{jobs}"
    folder.mkdir()
    out, trace = folder / "out", folder / "trace.jsonl"
    build_seconds = time_clean_build(case, folder, jobs)

    cured, gpu = str(setting.cured), f"--gpu={setting.gpu}"
    words = [cured, gpu, f"--error={case.error}", f"--build={case.build}", f"--run={case.run}"]
    words += [*shlex.split(case.options), f"-j{jobs}", f"--trace={trace}", "-o", str(out), str(case.project)]
    status, seconds = run_logged(words, folder / "cured.log", jobs, case.project.parent)
    if status != 0:
        raise Failed(f"cured exited with {status}:{last_lines(folder / 'cured.log')}")

    result = json.loads((out / "result.json").read_text())
    report = (out / "report.md").read_text()
    faults = find_faults(case, result, report)
    if run_logged([cured, "verify", gpu, str(out)], folder / "verify.log", jobs)[0] != 0:
        faults.append(f"cured verify does not confirm it:{last_lines(folder / 'verify.log')}")
    tenth = seconds_to_a_tenth(trace, result["before"]["tokens"])
    kept_whole = "**Kept whole:** the kernel" in report
    return Measurement(case.name, jobs, build_seconds, seconds, tenth, result, kept_whole, faults)
