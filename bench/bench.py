"""Reduces the corpus and generated projects, checks each result, and holds the figures to their targets.

A row is a corpus case, units-N, two-units-N or thrust; `corpus` and `generated` stand for several.
Exits with 1 if a result is wrong or missing. A missed target is only reported.
"""

from __future__ import annotations

import argparse
import shutil
import subprocess
import sys

import generate
from cases import Case, corpus_case, corpus_names
from measure import Failed, Measurement, Setting, add_setting_options, core_count, measure, setting_from
from targets import targets

GENERATED = ["units-20", "units-200", "two-units-20", "two-units-200", "thrust"]
COLUMNS = ["jobs", "gpu", "build s", "cured s", "multiple", "tenth s", "proposed", "gated", "built", "accepted"]
COLUMNS += ["compile%", "peak MiB", "files", "lines", "tokens"]


def job_counts(text: str) -> list[int]:
    counts = [int(word) for word in text.split(",")]
    if min(counts) < 1:
        raise ValueError(text)
    return list(dict.fromkeys(counts))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", default=["corpus", "generated"], help="default: corpus generated")
    parser.add_argument("-j", dest="jobs", type=job_counts, help="jobs; 2,16 runs each row twice (default: cores)")
    add_setting_options(parser)
    arguments = parser.parse_args()
    groups = {"corpus": corpus_names(), "generated": GENERATED}
    arguments.rows = list(dict.fromkeys(name for row in arguments.rows for name in groups.get(row, [row])))
    for name in arguments.rows:
        if name not in groups["corpus"] and not generate.NAME.fullmatch(name):
            parser.error(f"no row '{name}'; there are {', '.join(groups['corpus'])}, units-N, two-units-N, thrust")
    return arguments


def uses_real_gpu(gpu: str) -> bool:
    if not (gpu == "auto" or gpu.isdigit()) or not shutil.which("nvidia-smi"):
        return False
    return subprocess.run(["nvidia-smi", "-L"], capture_output=True, check=False).stdout.startswith(b"GPU ")


def reason_to_skip(case: Case, setting: Setting) -> str | None:
    if case.needs == "gpu" and not uses_real_gpu(setting.gpu):
        return "needs a real GPU"
    tool = case.build.split()[0]
    return None if "/" in tool or shutil.which(tool) else f"needs {tool}"


def print_row(name: str, cells: list[str]) -> None:
    padded = (cell.rjust(max(len(column), 5)) for cell, column in zip(cells, COLUMNS))
    print(f"{name:<26} {' '.join(padded)}", flush=True)


def cells_of(row: Measurement) -> list[str]:
    def figure(value: float | None, digits: int = 1) -> str:
        return "-" if value is None else f"{value:.{digits}f}"

    share = None if row.compiled_share is None else 100 * row.compiled_share
    return [
        str(row.jobs),
        row.result["gpu"]["kind"],
        *map(figure, (row.build_seconds, row.seconds, row.multiple, row.tenth_seconds)),
        *(str(row.result["candidates"][key]) for key in ("proposed", "gated", "built", "accepted")),
        *(figure(value, 0) for value in (share, row.peak_mebibytes)),
        *(str(row.result["after"][key]) for key in ("files", "lines", "tokens")),
    ]


def run_case(case: Case, setting: Setting, jobs: int, rows: list[Measurement]) -> bool:
    """Prints the row, and adds it to the rows. Says whether it is right."""
    try:
        row = measure(case, setting, jobs)
    except Failed as failure:
        print(f"{case.name:<26} FAILED: {failure}", flush=True)
        return False
    rows.append(row)
    print_row(case.name, cells_of(row))
    for fault in row.faults:
        print(f"  WRONG: {fault}", flush=True)
    return not row.faults


def main() -> int:
    arguments = parse_arguments()
    rows: list[Measurement] = []
    all_right = True
    with setting_from(arguments) as setting:
        print(f"{core_count()} cores. The targets are set for 2 cores and the modelled GPU, bar that for -j16.\n")
        print_row("", COLUMNS)
        for name in arguments.rows:
            generated = generate.NAME.fullmatch(name)
            case = generate.generated_case(name, setting.work / name) if generated else corpus_case(name)
            if reason := reason_to_skip(case, setting):
                print(f"{name:<26} skipped: {reason}", flush=True)
                continue
            for jobs in arguments.jobs or [core_count()]:
                all_right &= run_case(case, setting, jobs, rows)
    print("", *targets(rows), sep="\n")
    return 0 if all_right else 1


if __name__ == "__main__":
    sys.exit(main())
