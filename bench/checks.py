"""Holds a result to its case."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cases import Case
from fix import try_fix, verify
from memory import new_findings
from origins import code_files
from setting import Failed, Setting, last_lines
from tokens import read_text


@dataclass(frozen=True)
class Fault:
    check: str  # one of cases.CHECKS
    text: str


@dataclass(frozen=True)
class Checked:
    faults: list[Fault]
    fix: str  # these two are cells of the table
    memory: str


def expected_output(case: Case, result: dict[str, Any]) -> str:
    """A pattern. Where cured shrank a number to its threshold, the message's numbers move with it."""
    if result["error"] == "cudaErrorAssert" and case.error in ("nan", "wrong-result"):
        return r"Assertion `!isnan\("  # cured asserts at the birth of a NaN
    threshold = r"with \d+ (in place of \d+|for the (grid size|block size|dynamic shared memory))$"
    has_threshold = any(re.search(threshold, matter) for matter in result["matters"])
    return re.sub(r"\b\d+\b", r"\\d+", re.escape(case.prints)) if has_threshold else re.escape(case.prints)


def faults_of_report(case: Case, result: dict[str, Any], report: str, verified: str) -> Iterator[Fault]:
    """`verified` is what the reproducer printed under `cured verify`, for a report that withholds it."""
    origin = result["origin"]
    actual = re.search(r"Actual output:\*\*\n(`{3,})text\n(.*?)^\1$", report, re.DOTALL | re.MULTILINE)
    output = actual[2] if actual else verified if "Actual output:** left out" in report else ""
    # A compiler names the culprit only in its message.
    blamed = output if case.needs == "none" else f"{origin['kernel']} {origin['function']} {origin['call']}"
    if case.culprit and not re.search(rf"(?<![A-Za-z_]){re.escape(case.culprit)}", blamed):
        yield Fault("blame", f"does not blame {case.culprit}")
    if not re.search(expected_output(case, result), output) and result["error"].lower() not in output.lower():
        yield Fault("result", f"prints neither '{case.prints}' nor {result['error']}")
    if result["status"] != "minimal":
        yield Fault("finished", "was stopped")


def faults_of_code(case: Case, result: dict[str, Any], out: Path) -> Iterator[Fault]:
    code = "".join(read_text(out / "repro" / path) for path in code_files(out))
    if lost := [pattern for pattern in case.keeps.split() if not re.search(pattern, code, re.DOTALL)]:
        yield Fault("keeps", f"does not keep {' '.join(lost)}")
    if case.most_tokens is not None and result["after"]["tokens"] > case.most_tokens:
        yield Fault("size", f"has {result['after']['tokens']} tokens, and may have {case.most_tokens}")


def check(case: Case, setting: Setting, out: Path, folder: Path) -> Checked:
    """Reads cured's output folder `out`, and works in `folder`."""
    result = json.loads((out / "result.json").read_text())
    is_confirmed = verify(setting, out, folder / "verify.log") == 0
    report, verified = (out / "report.md").read_text(), read_text(folder / "verify.log")
    faults = [*faults_of_report(case, result, report, verified), *faults_of_code(case, result, out)]
    if not is_confirmed:
        faults.append(Fault("result", f"cured verify does not confirm it:{last_lines(folder / 'verify.log')}"))
    fix = try_fix(case, setting, out, folder)
    if fix.complaint:
        faults.append(Fault("fix", fix.complaint))
    if case.needs == "none":
        return Checked(faults, fix.cell, "-")
    try:
        findings = new_findings(case, setting, out, result["gpu"], folder)
    except Failed as failure:
        return Checked([*faults, Fault("memory", str(failure))], fix.cell, "?")
    if findings:
        faults.append(Fault("memory", f"unlike the project, it has: {'; '.join(findings)}"))
    return Checked(faults, fix.cell, "NEW" if findings else "clean")
