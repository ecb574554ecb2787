"""Runs cured and then C-Vise on perception, on the same cores and the modelled GPU, and compares the sizes.

C-Vise gets the best that a careful user could give it: no CMake in the loop, ccache, and a test that asks for
the same error from the same kernel.
"""

from __future__ import annotations

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from cases import Case, read_case
from measure import Plan, measure
from setting import Failed, Setting, add_setting_options, core_count, last_lines, run_logged, setting_from
from targets import Target
from tokens import read_text, split

TIME_FACTOR = 30
SIZE_FACTOR = 20
NO_KERNEL_IMAGE = 209
CODE = (".cu", ".cuh", ".cpp", ".h")


def count_tokens(folder: Path) -> int:
    return sum(len(split(read_text(path))) for path in folder.rglob("*") if path.suffix in CODE)


def compile_commands(case: Case, folder: Path) -> list[list[str]]:
    """The project's compiles with relative paths, which ccache needs; the Nth makes N.o."""
    build = folder / "configured"
    configure = ["cmake", "-GNinja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-S", str(case.project), "-B", str(build)]
    subprocess.run(configure, check=True, stdout=subprocess.DEVNULL)
    commands = []
    for number, entry in enumerate(json.loads((build / "compile_commands.json").read_text())):
        words = [word.replace(str(case.project), ".") for word in shlex.split(entry["command"])]
        words[words.index("-o") + 1] = f"{number}.o"
        commands.append(words)
    return commands


def flatten(case: Case, files: Path) -> dict[str, Path]:
    """C-Vise before 2.9 drops the folders of its files, so they get flat names. Returns their real ones."""
    files.mkdir()
    paths = sorted(path.relative_to(case.project) for path in case.project.rglob("*") if path.suffix in CODE)
    flat = {"--".join(path.parts): path for path in paths}
    for name, path in flat.items():
        shutil.copyfile(case.project / path, files / name)
    return flat


def test_script(case: Case, setting: Setting, folder: Path, flat: dict[str, Path]) -> str:
    commands = compile_commands(case, folder)
    environment = {"CCACHE_DIR": str(folder / "ccache"), **setting.model_variables(setting.gpu)}
    program = shlex.split(case.run)[0]
    lines = ["#!/bin/sh", "set -e", "unset CCACHE_DISABLE"]
    lines += [f"export {name}={shlex.quote(value)}" for name, value in environment.items()]
    lines += ["rm -rf tree", shlex.join(["cp", "-R", "--no-preserve=mode", str(case.project), "tree"])]
    lines += [shlex.join(["cp", name, f"tree/{path}"]) for name, path in flat.items()]
    lines += ["cd tree", shlex.join(["mkdir", "-p", os.path.dirname(program)])]
    lines += [shlex.join(["ccache", *command]) for command in commands]
    objects = [f"{number}.o" for number in range(len(commands))]
    lines += [shlex.join([str(setting.model / "nvcc"), *objects, "-o", program])]
    lines += [f'CURED_EVENTS="$PWD/events" timeout 20 {case.run} || true']
    lines += [f"grep -m 1 -E '\"error\": *{NO_KERNEL_IMAGE}\\b' events | grep -q {shlex.quote(case.culprit)}"]
    return "\n".join(lines) + "\n"


def run_cvise(case: Case, setting: Setting, seconds: float) -> int:
    """Returns the tokens that are left."""
    folder = setting.work / "cvise"
    folder.mkdir()
    files, script, log = folder / "files", folder / "interesting.sh", folder / "cvise.log"
    flat = flatten(case, files)
    script.write_text(test_script(case, setting, folder, flat))
    script.chmod(0o755)
    (folder / "temporary").mkdir()
    words = ["env", f"TMPDIR={folder / 'temporary'}", "timeout", "--signal=INT", "--kill-after=20", f"{seconds:.0f}"]
    words += ["cvise", "--tidy", "--n", str(core_count()), str(script), *flat]
    status, elapsed = run_logged(words, log, 1, files)
    if status != 0 and elapsed < seconds - 1:
        raise Failed(f"C-Vise exited with {status}:{last_lines(log)}")
    print(f"C-Vise  {count_tokens(files):5} tokens in {elapsed:.0f} s, {'not ' if status else ''}finished")
    return count_tokens(files)


def compare(case: Case, setting: Setting, seconds: float | None) -> None:
    print(f"before  {count_tokens(case.project):5} tokens; {core_count()} cores, modelled {setting.gpu}", flush=True)
    row = measure(case, setting, Plan(core_count()))
    if row.checked.faults:
        raise Failed(f"cured's result {'; '.join(fault.text for fault in row.checked.faults)}")
    ours = row.result["after"]["tokens"]
    print(f"cured   {ours:5} tokens in {row.seconds:.0f} s", flush=True)
    seconds = seconds or TIME_FACTOR * row.seconds
    theirs = run_cvise(case, setting, seconds)
    subject = f"C-Vise's tokens as a multiple of cured's, given {seconds / row.seconds:.1f} times its time"
    print(Target(subject, theirs / ours, SIZE_FACTOR, at_least=True))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, help=f"C-Vise's time (default: {TIME_FACTOR} times cured's)")
    add_setting_options(parser)
    arguments = parser.parse_args()
    with setting_from(arguments) as setting:
        modelled = replace(setting, gpu="sm_90") if setting.gpu == "auto" or setting.gpu.isdigit() else setting
        try:
            compare(read_case("perception"), modelled, arguments.seconds)
        except Failed as failure:
            print(f"FAILED: {failure}")
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
