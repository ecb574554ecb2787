#!/usr/bin/env python3
"""Reduces generated projects at a usual size and at ten times that, on the modelled GPU.

usage: measure-growth.py CURED [SHAPE...]
Prints CPU time, which other work on the machine hardly changes, and the peak memory of cured itself.
"""
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

MANY_CALLS = Path(__file__).resolve().parent.parent / "tests/projects/many-calls/calls.cu"
FAILURE = "int *cell; cudaMalloc(&cell, 4); if (cudaMemset(cell, 0, 8)) return 1;\n"


def function(number: int) -> str:
    return (f"int step_{number}(int value) {{\n    int twice = value * 2;\n"
            f"    return twice % 1000 + {number % 7};\n}}\n")


def main_calling(count: int, failure: str = FAILURE) -> str:
    calls = "".join(f"    sum = step_{number}(sum);\n" for number in range(count))
    return f"int main() {{\n    int sum = 1;\n{calls}{failure}    return sum < 0;\n}}\n"


def lines(project: Path, size: int) -> None:
    (project / "main.cu").write_text("".join(map(function, range(size // 5))) + main_calling(size // 5))


def headers(project: Path, size: int) -> None:
    for number in range(size):
        (project / f"step_{number}.h").write_text("#pragma once\ninline " + function(number))
    includes = "".join(f'#include "step_{number}.h"\n' for number in range(size))
    (project / "main.cu").write_text(includes + main_calling(size))


def nesting(project: Path, size: int) -> None:
    opening = "".join(f"if (sum > {-level}) {{\n" for level in range(size))
    (project / "main.cu").write_text(main_calling(0, opening + FAILURE + "}\n" * size))


def files(project: Path, size: int) -> None:
    lines(project, 10)
    for number in range(size):
        folder = project / f"samples/{number // 100}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.txt").write_text(f"{number}\n")


def data(project: Path, size: int) -> None:
    """That many MiB in .git, and as many in a file that the program needs in order to fail."""
    for name in (".git/pack", "data/weights.bin"):
        (project / name).parent.mkdir()
        with open(project / name, "wb") as file:
            file.truncate(size << 20)
    needs_data = 'if (!fopen("data/weights.bin", "r")) return 0;\n'
    (project / "main.cu").write_text("#include <cstdio>\n" + main_calling(0, needs_data + FAILURE))


def calls(project: Path, size: int) -> list[str]:
    shutil.copy(MANY_CALLS, project)
    return ["--build=nvcc -arch=sm_90 calls.cu -o calls", f"--run=./calls allocations {size}"]


Shape = Callable[[Path, int], list[str] | None]
SHAPES: dict[Shape, int] = {lines: 5000, headers: 200, nesting: 25, files: 10000, data: 200, calls: 1000000}


def run(command: list[str], log: Path) -> tuple[float, float, int]:
    """The CPU seconds of the process alone, those with all that it started, and the MiB that they wrote."""
    with open(log, "w", encoding="utf-8") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output)
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    own, children = (sum(map(int, fields[at:at + 2])) / os.sysconf("SC_CLK_TCK") for at in (11, 13))
    written = int(re.findall(r"wchar: (\d+)", Path(f"/proc/{process.pid}/io").read_text())[0])
    if process.wait() != 0:
        sys.exit(log.read_text())
    return own, own + children, written >> 20


def measure(cured: str, shape: Shape, size: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        project, out, log = (Path(scratch, name) for name in ("project", "out", "log"))
        project.mkdir()
        options = shape(project, size) or []
        command = [cured, "--gpu=sm_90", "-j1", "--max-time=5m", "--stats", "-o", str(out), *options, str(project)]
        own, total, written = run(command, log)
        memory = re.findall(r"at most (\d+) MiB", log.read_text())[0]
        result = json.loads((out / "result.json").read_text())
    print(f"| {shape.__name__} | {size:,} | {own:.1f} | {total:.0f} | {memory} | {written} | "
          f"{result['candidates']['built']} | {result['after']['tokens']}, {result['status']} |", flush=True)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    print("| shape | size | cured, s | in all, s | cured, MiB | written, MiB | built | tokens left |")
    for shape, size in SHAPES.items():
        if shape.__name__ in sys.argv[2:] or len(sys.argv) == 2:
            measure(sys.argv[1], shape, size)
            measure(sys.argv[1], shape, 10 * size)


if __name__ == "__main__":
    main()
