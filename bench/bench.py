"""Reduces the corpus and generated projects, checks each result, and holds the figures to their targets.

A row is a case, units-N, two-units-N, chain-N, tally-N or thrust; `corpus` and `generated` stand for several.
Exits with 1 if a result is wrong or missing. A missed target or a known gap is only reported.
"""

from __future__ import annotations

import argparse
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

import generate
from cases import CORPUS, Case, case_names, read_case
from checks import Fault
from measure import Measurement, Plan, measure
from setting import Failed, Setting, add_setting_options, core_count, setting_from
from targets import targets

GENERATED = ["units-20", "units-200", "two-units-20", "two-units-200", "thrust", "chain-30", "chain-300", "tally-64"]
COLUMNS = ["jobs", "gpu", "build s", "cured s", "multiple", "tenth s", "proposed", "gated", "built", "accepted"]
COLUMNS += ["compile%", "peak MiB", "files", "lines", "tokens", "most", " mended by", "memory"]


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def job_counts(text: str) -> list[int]:
    return list(dict.fromkeys(map(positive, text.split(","))))


def folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"there is no folder {text}")
    return Path(text).resolve()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", help="default: corpus, and without --cases or --recheck also generated")
    parser.add_argument("-j", dest="jobs", type=job_counts, help="jobs; 2,16 runs each row twice (default: cores)")
    parser.add_argument("--cases", type=folder, default=CORPUS, help="a folder of cases to take in place of corpus/")
    parser.add_argument("--side-by-side", type=positive, default=1, metavar="N", help="rows at once; no clean builds")
    parser.add_argument("--max-time", type=positive, metavar="SECONDS", help="for each reduction")
    parser.add_argument("--recheck", type=folder, metavar="KEPT", help="check an earlier --keep folder; reduce nothing")
    add_setting_options(parser)
    arguments = parser.parse_args()
    groups = {"corpus": case_names(arguments.cases), "generated": GENERATED}
    if not groups["corpus"]:
        parser.error(f"no folder in {arguments.cases} has a CASE")
    rows = arguments.rows or (["corpus"] if arguments.cases != CORPUS or arguments.recheck else list(groups))
    arguments.rows = list(dict.fromkeys(name for row in rows for name in groups.get(row, [row])))
    for name in arguments.rows:
        if name not in groups["corpus"] and not generate.NAME.fullmatch(name):
            known = [*groups["corpus"], "units-N", "two-units-N", "chain-N", "tally-N", "thrust"]
            parser.error(f"no row '{name}'; there are {', '.join(known)}")
    return arguments


def uses_real_gpu(gpu: str) -> bool:
    if not (gpu == "auto" or gpu.isdigit()) or not shutil.which("nvidia-smi"):
        return False
    return subprocess.run(["nvidia-smi", "-L"], capture_output=True, check=False).stdout.startswith(b"GPU ")


def has_pytorch() -> bool:
    probe = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('torch'))"
    return subprocess.run(["python3", "-c", probe], check=False).returncode == 0


def reason_to_skip(case: Case, setting: Setting, plan: Plan) -> str | None:
    if case.needs in ("gpu", "python") and not uses_real_gpu(setting.gpu):
        return "needs a real GPU"
    if case.needs == "python" and not has_pytorch():
        return "needs PyTorch"
    if plan.recorded and not (plan.recorded / plan.folder_name(case)).exists():
        return f"not recorded with -j{plan.jobs}"
    tool = next(word for word in case.build.split() if "=" not in word)
    return None if "/" in tool or shutil.which(tool) else f"needs {tool}"


def row_text(name: str, cells: list[str]) -> str:
    padded = (cell.rjust(max(len(column), 5)) for cell, column in zip(cells, COLUMNS))
    return f"{name:<26} {' '.join(padded)}"


def cells_of(case: Case, row: Measurement) -> list[str]:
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
        figure(case.most_tokens, 0),
        row.checked.fix,
        row.checked.memory,
    ]


@dataclass(frozen=True)
class Outcome:
    verdict: str  # right, wrong, known gap or skipped
    text: str
    row: Measurement | None = None


def run_case(case: Case, setting: Setting, plan: Plan) -> Outcome:
    if reason := reason_to_skip(case, setting, plan):
        return Outcome("skipped", f"{case.name:<26} skipped: {reason}")
    row = None
    try:
        row = measure(case, setting, plan)
        lines, faults = [row_text(case.name, cells_of(case, row))], row.checked.faults
    except (Failed, OSError) as failure:
        lines, faults = [f"{case.name:<26} FAILED"], [Fault("result", str(failure))]
    wrong = [fault for fault in faults if fault.check not in case.excuses.split()]
    lines += [f"  {'WRONG' if fault in wrong else 'excused'}: {fault.text}" for fault in faults]
    if case.gap:
        lines.append(f"  known gap{'' if len(wrong) < len(faults) else ', which did not show'}: {case.gap}")
    return Outcome("wrong" if wrong else "known gap" if faults else "right", "\n".join(lines), row)


def run_cases(arguments: argparse.Namespace, setting: Setting) -> list[Outcome]:
    """Prints each as it ends."""
    cases = [
        generate.generated_case(name, setting.work / name) if generate.NAME.fullmatch(name)
        else read_case(name, arguments.cases)
        for name in arguments.rows
    ]
    times_build = arguments.side_by_side == 1 and not arguments.recheck
    counts = arguments.jobs or [max(1, core_count() // arguments.side_by_side)]
    plans = [Plan(jobs, arguments.max_time, times_build, arguments.recheck) for jobs in counts]
    outcomes = []
    pool = ThreadPoolExecutor(arguments.side_by_side)
    try:
        for future in as_completed([pool.submit(run_case, case, setting, plan) for case in cases for plan in plans]):
            outcomes.append(future.result())
            print(outcomes[-1].text, flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
    return outcomes


def main() -> int:
    arguments = parse_arguments()
    with setting_from(arguments) as setting:
        print(f"{core_count()} cores. The targets are set for 2 cores and the modelled GPU, bar that for -j16.\n")
        print(row_text("", COLUMNS), flush=True)
        outcomes = run_cases(arguments, setting)
    print("", *targets([outcome.row for outcome in outcomes if outcome.row]), sep="\n")
    verdicts = [outcome.verdict for outcome in outcomes]
    print("\n" + ", ".join(f"{verdicts.count(word)} {word}" for word in ("right", "wrong", "known gap", "skipped")))
    return int("wrong" in verdicts)


if __name__ == "__main__":
    sys.exit(main())
