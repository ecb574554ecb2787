"""Runs cured and then C-Vise on cudafe-segfault, on the same cores, and compares sizes and times.

No first cut answers that case, so both must search. Both get it as one .cpp file, to which C-Vise's semantic passes
apply, and both must keep the code valid for clang.
"""

from __future__ import annotations

import argparse
import os
import re
import shlex
import signal
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path
from shutil import copyfile, which

from cases import Case, read_case
from measure import Plan, measure
from setting import Failed, Setting, add_setting_options, core_count, last_lines, setting_from
from targets import Target
from tokens import read_text, split

MOST_TOKENS = 95
TIME_FACTOR = 5
SOURCE = "main.cpp"
COMPILE = f"nvcc -x cu -std=c++20 -arch=sm_90 -c {SOURCE} -o main.o"
TOOLKIT_OF = Path(__file__).resolve().parent.parent / "scripts/toolkit-of.sh"


@dataclass(frozen=True)
class Progress:
    seconds: float
    tokens: int


def count_tokens(path: Path) -> int:
    return len(split(read_text(path)))


def with_headers(path: Path) -> str:
    text = read_text(path).replace("#pragma once\n", "")
    return re.sub(r'^#include "(.*)"$', lambda include: with_headers(path.parent / include[1]), text, flags=re.M)


def as_one_file(case: Case, folder: Path) -> Case:
    (folder / "project").mkdir(parents=True)
    (folder / "project" / SOURCE).write_text(with_headers(case.project / "main.cu"))
    return replace(case, project=folder / "project", build=COMPILE)


def test_script(folder: Path) -> str:
    """clang gets the flags that cured gives it, and the two headers that it asks of every toolkit."""
    for header in ("texture_fetch_functions.h", "curand_mtgp32_kernel.h"):
        (folder / header).touch()
    clang = next(filter(None, (which(f"clang++-{version}") for version in range(40, 15, -1))), "clang++")
    toolkit = subprocess.check_output(["sh", str(TOOLKIT_OF), which("nvcc") or "nvcc"], text=True).strip()
    valid = [clang, "-fsyntax-only", "-xcuda", "--cuda-host-only", "-std=c++20", "-w", f"--cuda-path={toolkit}"]
    valid += [f"-isystem{toolkit}/include/cccl", f"-idirafter{folder}", SOURCE]
    return f"#!/bin/sh\n{COMPILE} 2>&1 | grep -q 'Segmentation fault' && {shlex.join(valid)}\n"


def run_cvise(case: Case, setting: Setting, seconds: float) -> list[Progress]:
    """The size of its file, each second until it ends or the time is up."""
    folder = setting.work / "cvise"
    (folder / "temporary").mkdir(parents=True)
    source, script, log = folder / SOURCE, folder / "interesting.sh", folder / "cvise.log"
    copyfile(case.project / SOURCE, source)
    script.write_text(test_script(folder))
    script.chmod(0o755)
    words = ["cvise", "--tidy", "--n", str(core_count()), str(script), SOURCE]
    environment = {**os.environ, "TMPDIR": str(folder / "temporary")}
    start, curve = time.monotonic(), [Progress(0, count_tokens(source))]
    with log.open("w") as output, subprocess.Popen(words, cwd=folder, env=environment, stdin=subprocess.DEVNULL,
                                                   stdout=output, stderr=output) as cvise:
        while cvise.poll() is None and curve[-1].seconds < seconds:
            time.sleep(1)
            curve.append(Progress(time.monotonic() - start, count_tokens(source) or curve[-1].tokens))
        if cvise.poll():
            raise Failed(f"C-Vise exited with {cvise.returncode}:{last_lines(log)}")
        cvise.send_signal(signal.SIGINT)
    return curve


def compare(setting: Setting, seconds: float) -> None:
    case = as_one_file(read_case("cudafe-segfault"), setting.work / "one-file")
    print(f"before  {count_tokens(case.project / SOURCE):5} tokens; {core_count()} cores", flush=True)
    row = measure(case, setting, Plan(core_count(), times_build=False))
    if row.checked.faults:
        raise Failed(f"cured's result {'; '.join(fault.text for fault in row.checked.faults)}")
    ours = row.result["after"]["tokens"]
    print(f"cured   {ours:5} tokens in {row.seconds:.0f} s", flush=True)
    curve = run_cvise(case, setting, seconds)
    end = curve[-1]
    print(f"C-Vise  {end.tokens:5} tokens in {end.seconds:.0f} s, {'not ' if end.seconds >= seconds else ''}finished")
    equal = next((point for point in curve if point.tokens <= ours), None)
    subject = "C-Vise's time to get as small, as a multiple of cured's" + ("" if equal else "; it never did in")
    print(Target("cured's tokens", ours, MOST_TOKENS))
    print(Target(subject, (equal or end).seconds / row.seconds, TIME_FACTOR, at_least=True))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=1800, help="C-Vise's time (default: 1800)")
    add_setting_options(parser)
    arguments = parser.parse_args()
    with setting_from(arguments) as setting:
        try:
            compare(setting, arguments.seconds)
        except Failed as failure:
            print(f"FAILED: {failure}")
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
