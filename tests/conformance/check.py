"""Runs each case of a table with ./calls, and compares what it prints and the events that it leaves.

usage: check.py TABLE...; a later table overrides an earlier one. The environment decides
whether the GPU is real or modelled.
A row is `case => outcome`. The outcome is what the program printed, then one part for each event that matters.
"""
import concurrent.futures
import json
import os
import re
import subprocess
import sys
from typing import Any


def describe_error(event: dict[str, Any]) -> str:
    parts = [event["call"], str(event["error"])]
    parts += [f"{name}={value}" for name, value in event.get("arguments", {}).items()]
    parts += [event[key] for key in ("kernel", "symbol", "reason") if key in event]
    if "limit" in event:
        parts.append("{value} against {bound}".format(**event["limit"]))
    if "log" in event:
        parts.append(re.findall(r"(?:error|fatal) *: (.*)", event["log"])[0])
    if "payload" in event:
        parts.append("with its text")
    return " ".join(parts)


def describe(event: dict[str, Any]) -> str | None:
    kind = event["event"]
    if kind == "error":
        return describe_error(event)
    if kind == "launch" and event.get("pointers"):
        return f"{event['kernel']} gets " + ", ".join(pointer["state"] for pointer in event["pointers"])
    if kind == "signal":
        return str(event["signal"])
    if kind == "retrieved":
        return f"retrieved {event['error']}"
    return str(kind) if kind in ("blind", "unmodelled", "overflow") else None


def outcome(number: int, case: str) -> str:
    path = os.path.abspath(f"{number}.events")
    with open(path, "w+", encoding="utf-8") as file:
        environment = dict(os.environ, CASE=case, CURED_EVENTS=path)
        printed = subprocess.run(["./calls"], env=environment, stdout=subprocess.PIPE, text=True, timeout=300).stdout
        events = [json.loads(line) for line in file]
    if not events or events[0]["event"] != "start":
        return f"no start event; printed {printed.strip()}"
    named = [event["error"] for event in events if event["event"] == "described"]
    if printed.strip() and not re.search("Success|SUCCESS", printed) and len(named) != 1:
        return f"the printing of {printed.strip()} was not seen"
    parts = [printed.strip(), *map(describe, events)]
    return "; ".join(part for part in parts if part)


def main() -> int:
    expectations: dict[str, str] = {}
    for path in sys.argv[1:]:
        with open(path, encoding="utf-8") as table:
            pairs = (line.strip().split(" => ") for line in table if line.strip() and line[0] != "#")
            expectations.update((case, expected) for case, expected in pairs)
    rows = list(expectations.items())
    with concurrent.futures.ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(outcome, range(len(rows)), [row[0] for row in rows]))
    wrong = [(case, expected, got) for (case, expected), got in zip(rows, outcomes) if got != expected]
    for case, expected, got in wrong:
        print(f"{case} => {got}\n    expected: {expected}")
    print(f"{len(rows) - len(wrong)} of {len(rows)} cases conform")
    return 1 if wrong or not rows else 0


sys.exit(main())
