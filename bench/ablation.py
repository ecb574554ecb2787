"""Switches each pass off in turn, and says which results change. It starts from a `bench.py --keep` folder.

Each case is first replayed with all passes, which tells the passes that it uses, and that the record still fits
this cured. Only those passes get a rerun, and only until one result has changed without them; the cheapest cases
come first. A rerun resumes the recorded reduction from its start, so the project is not built again, and it knows
the verdicts of the record and of all reruns before it.
"""

from __future__ import annotations

import argparse
import json
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from origins import STATE
from setting import Failed, Setting, add_setting_options, last_lines, run_logged, setting_from, with_variables

JOURNAL = "verdicts.jsonl"


@dataclass(frozen=True)
class Run:
    files: dict[Path, bytes]
    result: dict[str, Any]

    def passes(self, group: str) -> set[str]:
        return {name.removeprefix(f"{group}/") for name in self.result["stats"] if name.startswith(f"{group}/")}

    def difference_from(self, other: Run) -> str | None:
        if self.files == other.files:
            return None
        return f"{self.result['after']['tokens'] - other.result['after']['tokens']:+} tokens"


def read_run(out: Path) -> Run:
    files = {path.relative_to(out): path.read_bytes() for path in (out / "repro").rglob("*") if path.is_file()}
    return Run(files, json.loads((out / "result.json").read_text()))


def rerun(record: Path, setting: Setting, without: str) -> Run:
    folder = setting.work / record.name
    out, journal = folder / (f"without-{without}" if without else "all"), folder / JOURNAL
    shutil.copytree(record / "out" / STATE, out / STATE, ignore=shutil.ignore_patterns("search.json"))
    if journal.exists():
        shutil.copy(journal, out / STATE)
    log = folder / f"{out.name}.log"
    words = with_variables({"CURED_WITHOUT_PASSES": without}, [str(setting.cured), "resume", str(out)])
    if run_logged(words, log, 1)[0] != 0:
        raise Failed(f"cured fails{f' without {without}' if without else ''}:{last_lines(log)}")
    shutil.copy(out / STATE / JOURNAL, journal)
    return read_run(out)


@dataclass
class Findings:
    users: dict[str, list[str]]  # by pass, the cases that use it
    changes: dict[str, list[str]]  # by pass that got a rerun, the results that differ without it


def study(record: Path, setting: Setting, chosen: list[str] | None, findings: Findings) -> None:
    whole = rerun(record, setting, "")
    difference = whole.difference_from(read_run(record / "out"))
    replay = f"differs from its record ({difference})" if difference else "as recorded"
    print(f"{record.name}: {replay}; it uses {len(whole.passes('used'))} passes", flush=True)
    for name in whole.passes("proposing"):
        findings.users.setdefault(name, [])
    for name in sorted(whole.passes("used")):
        findings.users[name].append(record.name)
        if name in chosen if chosen is not None else not findings.changes.get(name):
            try:
                change = rerun(record, setting, name).difference_from(whole)
            except Failed:
                change = "no result"
            findings.changes.setdefault(name, []).extend([f"{record.name} {change}"] if change else [])
            print(f"  without {name}: {change or 'the same'}", flush=True)


def print_findings(findings: Findings) -> None:
    print(f"\n{'pass':<24} cases  without it")
    for name, users in sorted(findings.users.items()):
        if users:
            changes = findings.changes.get(name)
            outcome = "not rerun" if changes is None else "; ".join(changes) or "the same results"
            print(f"{name:<24} {len(users):5}  {outcome}")
    print("\nno case uses:", *sorted(name for name, users in findings.users.items() if not users))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kept", type=Path, help="the --keep folder")
    parser.add_argument("rows", nargs="*", help="its cases to take (default: all)")
    parser.add_argument("--passes", type=lambda text: text.split(","), help="rerun only without these; '' for none")
    add_setting_options(parser)
    arguments = parser.parse_args()
    records = sorted(path.parent.parent for path in arguments.kept.resolve().glob("*/out/result.json"))
    records = [record for record in records if not arguments.rows or record.name.rsplit("-j", 1)[0] in arguments.rows]
    records.sort(key=lambda record: int(read_run(record / "out").result["candidates"]["built"]))
    if not records:
        parser.error(f"{arguments.kept} has no such result; make it with bench.py --keep")
    findings, status = Findings({}, {}), 0
    with setting_from(arguments) as setting:
        for record in records:
            try:
                study(record, setting, arguments.passes, findings)
            except Failed as failure:
                print(f"{record.name}: FAILED: {failure}", flush=True)
                status = 1
    print_findings(findings)
    return status


if __name__ == "__main__":
    sys.exit(main())
