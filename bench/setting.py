"""Where and how the benchmarks run their commands."""

from __future__ import annotations

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from shutil import which


class Failed(Exception):
    """A row has no result."""


@dataclass(frozen=True)
class Setting:
    cured: Path
    gpu: str
    work: Path

    @property
    def model(self) -> Path:
        return self.cured.parent.parent / "lib/cured/model"

    def model_variables(self, architecture: str) -> dict[str, str]:
        """For a program that the model's nvcc links; see docs/model.md."""
        return {
            "CURED_MODEL_GPU": architecture,
            "CURED_MODEL_DRIVER": str(self.model / "libcuda.so.1"),
            "CURED_REAL_NVCC": which("nvcc") or "nvcc",
            "LD_LIBRARY_PATH": str(self.model),
        }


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
        status = subprocess.call(words, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=output,
                                 stderr=output)
        return status, time.monotonic() - start


def last_lines(log: Path) -> str:
    return "".join(f"\n    {line}" for line in log.read_text(errors="replace").splitlines()[-6:])


def with_variables(variables: dict[str, str], words: list[str]) -> list[str]:
    return ["env", *(f"{name}={value}" for name, value in variables.items()), *words]


def within(seconds: float, words: list[str]) -> list[str]:
    return ["timeout", "--kill-after=5", f"{seconds:g}", *words]
