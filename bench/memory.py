"""Finds the memory errors that a reproducer has and its project lacks.

The host code of both is built with ASan and UBSan. On a real GPU, both also run under compute-sanitizer. Findings
are compared by their kind, as their places move. The project runs only if the reproducer has a finding.
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cases import Case
from fix import copy_reproducer
from setting import Failed, Setting, last_lines, run_logged, with_variables, within
from tokens import read_text, write_text

BUILD_SECONDS, RUN_SECONDS = 600, 30
HOST_FLAGS = ["-fsanitize=address", "-fsanitize=undefined", "-fsanitize-recover=address"]
# The driver maps memory into ASan's shadow gap. A reproducer frees nothing.
ASAN_OPTIONS = "protect_shadow_gap=0:detect_leaks=0:halt_on_error=0:allocator_may_return_null=1"
FINDING = re.compile(
    r"ERROR: AddressSanitizer: ([\w-]+)|runtime error: .*?(null pointer|misaligned|out of bounds)"
    r"|runtime error: ([a-z -]*[a-z])"
    r"|^=+ (Invalid \w+ [a-z]+|Uninitialized \w+ memory|Host API \w+ \w+|Malloc/Free \w+|Out-of-range|Misaligned)",
    re.MULTILINE,
)
SANITIZER_IN_SCRIPT = re.compile(r'"\$\{COMPUTE_SANITIZER:-compute-sanitizer\}"(?: --[\w-]+(?:=\S+| [\w-]+(?= ))?)* ')
SCRIPT_RAN = "cured-bench: it was built"


@dataclass(frozen=True)
class Checker:
    name: str
    variables: dict[str, str] = field(default_factory=dict)
    wrapper: list[str] = field(default_factory=list)


def checkers(setting: Setting, gpu: dict[str, Any]) -> list[Checker]:
    variables = {
        "NVCC_APPEND_FLAGS": " ".join(f"-Xcompiler {flag}" for flag in HOST_FLAGS),
        "CXXFLAGS": " ".join(HOST_FLAGS),
        "ASAN_OPTIONS": ASAN_OPTIONS,
    }
    if gpu["kind"] == "model":
        variables |= setting.model_variables(gpu["arch"])
        variables |= {"PATH": f"{setting.model}:{os.environ['PATH']}", "NVCC": str(setting.model / "nvcc")}
    wrapper = ["compute-sanitizer", "--target-processes=all", "--report-api-errors=no"]
    tools = ("memcheck", "initcheck") if gpu["kind"] == "real" else ()
    return [Checker("host", variables), *(Checker(tool, wrapper=[*wrapper, f"--tool={tool}"]) for tool in tools)]


def findings_in(log: Path) -> set[str]:
    return {match[match.lastindex or 0] for match in FINDING.finditer(read_text(log))}


def findings_of_reproducer(out: Path, checker: Checker, folder: Path) -> set[str]:
    copy = folder / f"reproducer-{checker.name}"
    script, log = copy_reproducer(out, copy) / "repro.sh", copy / "run.log"
    lines = SANITIZER_IN_SCRIPT.sub("", read_text(script)).splitlines()
    last_build = max((index for index, line in enumerate(lines) if "${NVCC:-nvcc}" in line), default=0)
    while lines[last_build].endswith("\\"):
        last_build += 1
    lines.insert(last_build + 1, f"echo {SCRIPT_RAN}")
    write_text(script, "\n".join(lines) + "\n")
    words = with_variables(checker.variables, [*checker.wrapper, "sh", str(script)])
    run_logged(within(2 * RUN_SECONDS, words), log, 1)
    if SCRIPT_RAN not in read_text(log):
        raise Failed(f"the reproducer does not build for the {checker.name} check:{last_lines(log)}")
    shutil.rmtree(script.parent)
    return findings_in(log)


def findings_of_project(case: Case, checker: Checker, folder: Path) -> set[str]:
    copy, log = folder / "project", folder / f"project-{checker.name}.log"
    shutil.copytree(case.project, copy)
    run = shlex.join(within(RUN_SECONDS, [*checker.wrapper, "sh", "-c", case.run]))
    words = with_variables(checker.variables, ["sh", "-c", f"({case.build}) && {run}"])
    run_logged(within(BUILD_SECONDS, words), log, 2, copy)
    shutil.rmtree(copy)
    return findings_in(log)


def new_findings(case: Case, setting: Setting, out: Path, gpu: dict[str, Any], folder: Path) -> list[str]:
    new: list[str] = []
    for checker in checkers(setting, gpu):
        if findings := findings_of_reproducer(out, checker, folder):
            new += sorted(findings - findings_of_project(case, checker, folder))
    return new
