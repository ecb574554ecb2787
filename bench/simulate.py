"""Predicts a reduction's time on more cores, from a trace that `cured --trace` recorded.

This is a simulation. Batches run one after another, as in the search. The candidates of a batch are
handed out in order to the cores, each taking the time that it took. All else between the first batch and
the last stays serial. What comes before the first batch, mostly the project's own build, scales up to
--units cores, but for --fixed-seconds. A GPU starts only so many programs a second, which bounds a batch from below.
"""

import argparse
import heapq
import json
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path


@dataclass
class Trace:
    opening: float
    serial: float
    batches: list[list[float]]


def read_trace(path: Path) -> Trace:
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    if not lines:
        raise SystemExit(f"{path} has no candidates")
    batches, busy = [], 0.0
    for _, group in groupby(lines, key=lambda line: int(line["batch"])):
        batch = sorted((line["at"] - line["seconds"], line["at"]) for line in group)
        batches.append([end - start for start, end in batch])
        busy += max(end for _, end in batch) - batch[0][0]
    opening = min(line["at"] - line["seconds"] for line in lines)
    return Trace(opening, max(0.0, lines[-1]["at"] - opening - busy), batches)


def makespan(durations: list[float], cores: int) -> float:
    ends = [0.0] * min(cores, len(durations))
    for duration in durations:
        heapq.heapreplace(ends, ends[0] + duration)
    return max(ends)


def predict(trace: Trace, cores: int, options: argparse.Namespace) -> float:
    fixed = min(options.fixed_seconds, trace.opening)
    opening = fixed + (trace.opening - fixed) * min(options.recorded_jobs, options.units) / min(cores, options.units)
    gpu_rate = options.runs_per_second * max(1, cores // options.cores_per_gpu)
    batches = sum(max(makespan(batch, cores), len(batch) / gpu_rate) for batch in trace.batches)
    return float(opening + trace.serial + batches)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trace", type=Path)
    parser.add_argument("--recorded-jobs", type=int, required=True, help="the -j of the recorded run")
    parser.add_argument("--units", type=int, required=True, help="how many units the project has")
    parser.add_argument("--fixed-seconds", type=float, default=0, help="of the start: configuring, the first runs")
    parser.add_argument("--runs-per-second", type=float, default=float("inf"), help="of one GPU")
    parser.add_argument("--cores-per-gpu", type=int, default=16)
    parser.add_argument("--cores", default="8,16,64,512")
    options = parser.parse_args()
    trace = read_trace(options.trace)
    widths = [len(batch) for batch in trace.batches]
    print(f"{sum(widths)} candidates in {len(widths)} batches, the widest {max(widths)}; {trace.serial:.1f} s serial")
    on_two = predict(trace, 2, options)
    for cores in map(int, options.cores.split(",")):
        seconds = predict(trace, cores, options)
        print(f"{cores:4} cores: {seconds:7.1f} s, {on_two / seconds:5.1f} times as fast as 2 (simulated)")


if __name__ == "__main__":
    main()
