"""The figures that cured aims for. Each is judged only where its rows were measured."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from cases import case_names, read_case
from measure import Measurement

# Files and tokens: 1.3 times the tokens of the smallest reproducers known.
SMALL_APPLICATIONS = {"perception": (1, 61), "tracker": (2, 98)}
# No first cut answers these.
SEARCHED = ("cudafe-segfault", "nvlink-regcount")


@dataclass(frozen=True)
class Target:
    subject: str
    value: float | None  # None: never reached, or not recorded
    bound: float
    at_least: bool = False

    def __str__(self) -> str:
        met = self.value is not None and (self.value >= self.bound if self.at_least else self.value <= self.bound)
        value = "none" if self.value is None else f"{round(self.value, 2):g}"
        relation = "at least" if self.at_least else "at most"
        return f"{'met   ' if met else 'MISSED'}  {self.subject}: {value} ({relation} {round(self.bound, 2):g})"


def targets_on_a_gpu(row: Measurement, name: str) -> Iterator[Target]:
    seconds = row.seconds - row.stage_seconds("capture") if row.result["status"] == "minimal" else None
    yield Target(f"{name}, seconds beside the project's build", seconds, 60)
    if row.stage_seconds("snapshot"):
        yield Target(f"{name}, candidates a second after a snapshot", row.candidates_a_second, 50, at_least=True)


def targets_of_row(row: Measurement) -> Iterator[Target]:
    name, after = f"{row.name} -j{row.jobs}", row.result["after"]
    if row.name in SMALL_APPLICATIONS:
        files, tokens = SMALL_APPLICATIONS[row.name]
        if row.build_seconds:
            tenth = row.in_clean_builds(row.tenth_seconds)
            yield Target(f"{name}, clean builds to the result", row.multiple, 2)
            yield Target(f"{name}, clean builds to a tenth of the tokens", tenth, 3)
        yield Target(f"{name}, candidates built", row.result["candidates"]["built"], 120)
        yield Target(f"{name}, files", after["files"], files)
        yield Target(f"{name}, tokens", after["tokens"], tokens)
    elif row.name.endswith("units-200"):
        yield Target(f"{name}, clean builds to the result", row.multiple, 2)
        yield Target(f"{name}, MiB in cured itself", row.peak_mebibytes, 2048)
    elif row.name == "thrust":
        yield Target(f"{name}, clean builds to the result", row.multiple, 5)
    elif row.name.startswith("tally-") and row.jobs == 16:
        yield from targets_on_a_gpu(row, name)
        yield Target(f"{name}, the same in its widest batch", row.widest_batch_a_second, 50, at_least=True)
    elif row.name in case_names():
        yield Target(f"{name}, lines", after["lines"], 30)
        if row.jobs == 16 and read_case(row.name).needs in ("gpu", "python"):
            yield from targets_on_a_gpu(row, name)


def targets_between_rows(rows: list[Measurement]) -> Iterator[Target]:
    by_key = {(row.name, row.jobs): row for row in rows}
    for row in rows:
        large = by_key.get((row.name + "0", row.jobs))
        if large and large.build_seconds and row.build_seconds and row.name.endswith("units-20"):
            growth, build_growth = large.seconds / row.seconds, large.build_seconds / row.build_seconds
            yield Target(f"{row.name} to {large.name}, growth of time against the build's", growth, build_growth)
        if large and row.name == "chain-30":
            yield Target(f"{row.name} to {large.name}, growth of time", large.seconds / row.seconds, 3)
        wide = by_key.get((row.name, 16))
        if wide and row.jobs == 2 and (row.name in SEARCHED or row.result["gpu"]["kind"] == "real"):
            least = 4 if row.name in SEARCHED else 3
            yield Target(f"{row.name}, speed-up of -j16 over -j2", row.seconds / wide.seconds, least, at_least=True)


def targets(rows: list[Measurement]) -> Iterator[Target]:
    for row in rows:
        yield from targets_of_row(row)
    yield from targets_between_rows(rows)
    built = sum(row.result["candidates"]["built"] for row in rows)
    broken = sum(row.result["candidates"]["broken"] for row in rows)
    if built:
        yield Target("all rows, % of candidates given to nvcc that compile", 100 * (1 - broken / built), 90, True)
