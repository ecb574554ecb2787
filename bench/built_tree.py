"""A build error in the last of 200 units, in a tree that is already built.

The project is built cleanly, then broken, then reduced. What that costs beyond reducing the broken unit alone should
be under a fifth of the clean build. Exits with 1 if a result is wrong or missing. A missed target is only reported.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from generate import write
from setting import Failed, Setting, add_setting_options, core_count, last_lines, run_logged, setting_from
from targets import Target

UNITS = 200
MOST_SHARE = 1 / 5
UNDECLARED = "missing_gain"
BUILDS = {
    "cmake": "cmake -S . -B build && cmake --build build",
    "cmake-in-tree": "cmake . && make",
    "ninja-beside": "cmake -G Ninja -S . -B ../build && cmake --build ../build",
    "make": "make",
    "database": "make && rm Makefile",
}
CMAKE_LISTS = """cmake_minimum_required(VERSION 3.18)
project(units CXX)
configure_file(gain.h.in gain.h)
add_executable(app {units})
target_include_directories(app PRIVATE ${{CMAKE_BINARY_DIR}})
"""
MAKEFILE = """CXXFLAGS = -MMD
app: $(patsubst %.cpp,%.o,{units})
\t$(CXX) $^ -o $@
-include *.d
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


def run_costed(words: list[str], log: Path, jobs: int, folder: Path | None = None) -> tuple[int, Cost]:
    before = os.times()
    status, seconds = run_logged(words, log, jobs, folder)
    after = os.times()
    used = after.children_user + after.children_system - before.children_user - before.children_system
    return status, Cost(seconds, used)


def unit_text(unit: int, gain: str = "GAIN") -> str:
    name = "main" if unit == 0 else f"stage{unit}"
    return f'#include <utility>\n#include "gain.h"\nint {name}() {{ return std::make_pair({unit}, {gain}).first; }}\n'


def write_project(project: Path, row: str) -> Path:
    """Returns the last unit."""
    units = [f"unit{unit:03}.cpp" for unit in range(UNITS)]
    for number, unit in enumerate(units):
        write(project / unit, unit_text(number))
    uses_cmake = "cmake" in BUILDS[row]
    write(project / ("gain.h.in" if uses_cmake else "gain.h"), "#define GAIN 2\n")
    name, text = ("CMakeLists.txt", CMAKE_LISTS) if uses_cmake else ("Makefile", MAKEFILE)
    write(project / name, text.format(units=" ".join(units)))
    if row == "database":
        entries = [{"directory": str(project), "file": unit, "command": f"g++ -c {unit}"} for unit in units]
        write(project / "compile_commands.json", json.dumps(entries))
    return project / units[-1]


def reduce(setting: Setting, project: Path, jobs: int, *options: str) -> Cost:
    out, log = project.with_suffix(".out"), project.with_suffix(".log")
    words = [str(setting.cured), f"--gpu={setting.gpu}", "--error=build-error", f"-j{jobs}", *options]
    status, cost = run_costed([*words, "-o", str(out), str(project)], log, jobs)
    if status != 0 or not any(UNDECLARED in file.read_text() for file in (out / "repro").rglob("*.c*")):
        raise Failed(f"cured exited with {status}, and no reproducer of {UNDECLARED}:{last_lines(log)}")
    return cost


def measure(row: str, setting: Setting, jobs: int) -> Iterator[Target]:
    folder = setting.work / f"built-{row}"
    project, alone = folder / "project", folder / "alone"
    last = write_project(project, row)
    status, clean = run_costed(["sh", "-c", BUILDS[row]], folder / "build.log", jobs, project)
    if status != 0:
        raise Failed(f"the clean build failed:{last_lines(folder / 'build.log')}")
    write(last, unit_text(UNITS - 1, UNDECLARED))
    write(alone / "gain.h", "#define GAIN 2\n")
    shutil.copy(last, alone)
    whole, unit = reduce(setting, project, jobs), reduce(setting, alone, jobs, f"--build=g++ -c {last.name}")
    for clock, built, reduced, own in zip(("wall", "CPU"), clean, whole, unit):
        times = f"{clock}: clean build {built:.1f} s, cured {reduced:.1f} s, on the unit alone {own:.1f} s"
        yield Target(f"built tree, {row} ({times}), clean builds beyond that", (reduced - own) / built, MOST_SHARE)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", help=f"default: {' '.join(BUILDS)}")
    add_setting_options(parser)
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - set(BUILDS):
        parser.error(f"no row '{min(unknown)}'; there are {', '.join(BUILDS)}")
    status = 0
    with setting_from(arguments) as setting:
        for row in dict.fromkeys(arguments.rows or BUILDS):
            try:
                print(*measure(row, setting, core_count()), sep="\n", flush=True)
            except (Failed, OSError) as failure:
                print(f"FAILED  built tree, {row}: {failure}", flush=True)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
