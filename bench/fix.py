"""Does the change that fixes the project also fix its reproducer?"""

from __future__ import annotations

import re
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from carry import Hunk, carry, hunks_between
from cases import Case
from origins import code_files, reproducer_tokens
from setting import Failed, Setting, last_lines, run_logged, within
from tokens import read_text, write_text

VERIFY_SECONDS = 120
STATUS_LINE = "repro.sh exits with"
# The model executes no kernel, so there `cured verify` never says that a program passes.
NO_FAILURE = re.compile(r"(?m)^does not fail in the same way .*: it passes$|nothing fails on a modelled")


@dataclass(frozen=True)
class Mending:
    cell: str
    complaint: str = ""


# Changes the copy of repro/. Returns a word for the table, and whether anything was changed.
Change = Callable[[Path], tuple[str, bool]]


def verify(setting: Setting, out: Path, log: Path) -> int:
    words = [str(setting.cured), "verify", f"--gpu={setting.gpu}", str(out)]
    return run_logged(within(VERIFY_SECONDS, words), log, 1)[0]


def copy_reproducer(out: Path, copy: Path) -> Path:
    """Without a control that is only shown, whose patch need not fit changed code. Returns the copy of repro/."""
    repro = shutil.copytree(out / "repro", copy / "repro")
    shutil.copy(out / "result.json", copy)
    script = read_text(repro / "repro.sh")
    if "the output of the control" not in script:
        write_text(repro / "repro.sh", re.sub(r"(?ms)^# First the control.*?\n\n", "", script))
    return Path(repro)


def hunks_of(case: Case, diff: Path, folder: Path) -> list[Hunk]:
    fixed, log = folder / "fixed-project", folder / "patch.log"
    shutil.copytree(case.project, fixed)
    if run_logged(["patch", "-p1", "--force", f"--input={diff}"], log, 1, fixed)[0] != 0:
        raise Failed(f"{diff} does not fit the project:{last_lines(log)}")
    hunks: list[Hunk] = []
    for old in sorted(path for path in case.project.rglob("*") if path.is_file()):
        path = old.relative_to(case.project)
        old_text, new_text = read_text(old), read_text(fixed / path) if (fixed / path).exists() else ""
        hunks += hunks_between(old_text, new_text, str(path)) if old_text != new_text else []
    shutil.rmtree(fixed)
    return hunks


def substitute(script: str, files: list[Path], log: Path) -> bool:
    """Each file is one text to sed. Says whether one has changed."""
    before = [read_text(file) for file in files]
    if files and run_logged(["sed", "-E", "-z", "-i", "-e", script, *map(str, files)], log, 1)[0] != 0:
        raise Failed(f"sed refuses the case's script:{last_lines(log)}")
    return before != [read_text(file) for file in files]


def changes_of(case: Case, out: Path, folder: Path) -> Iterator[tuple[str, Change]]:
    """The ways to state the fix, the most direct first."""
    diff, equivalent, log = case.file("fix.diff"), case.file("equivalent.sed"), folder / "sed.log"

    def by_diff(repro: Path) -> tuple[str, bool]:
        hunks = hunks_of(case, case.project.parent / "fix.diff", folder)
        placed = carry(hunks, reproducer_tokens(out, case.project), repro)
        return f"diff {placed}/{len(hunks)}", placed > 0

    def by_equivalent(repro: Path) -> tuple[str, bool]:
        script = read_text(case.project.parent / "equivalent.sed")
        return "equivalent", substitute(script, [repro / path for path in code_files(out)], log)

    def by_build(repro: Path) -> tuple[str, bool]:
        return "build", substitute(case.build_fix, [repro / "repro.sh"], log)

    ways = [("fix.diff", diff, by_diff), ("equivalent.sed", equivalent, by_equivalent)]
    yield from ((name, change) for name, file, change in ways if file)
    if case.build_fix:
        yield "build_fix", by_build


def outcome_of(setting: Setting, copy: Path) -> str | None:
    """None if it passes: repro.sh ends well, and cured sees no other failure either."""
    log, script = copy / "verify.log", copy / "repro/repro.sh"
    write_text(script, read_text(script).replace("\n", f"\ntrap 'echo {STATUS_LINE} $?' EXIT\n", 1))
    if verify(setting, copy, log) == 0:
        return "it still fails"
    said = read_text(log)
    if f"{STATUS_LINE} 0" in said and NO_FAILURE.search(said):
        return None
    errors = re.findall(r"(?m)^.*\berror\b.*: .*$", said) if "does not build" in said else []
    return f"it does not build: {errors[0]}" if errors else f"it does not pass:{last_lines(log)}"


def try_fix(case: Case, setting: Setting, out: Path, folder: Path) -> Mending:
    """Leaves each changed reproducer in folder/with-NAME."""
    complaints = []
    for name, change in changes_of(case, out, folder):
        copy = folder / f"with-{name}"
        cell, applies = change(copy_reproducer(out, copy))
        if not applies:
            complaints.append(f"{name} does not apply: what it changes is gone")
        elif outcome := outcome_of(setting, copy):
            complaints.append(f"with {name} ({cell}) {outcome}")
        else:
            return Mending(cell)
    return Mending("NO", "\n    ".join(complaints)) if complaints else Mending("-")
