#!/usr/bin/env python3
"""check-layout.py ROOT: holds the C code below ROOT to the rules of the layout, and prints what breaks them.

- Includes point down: a folder includes none that scripts/layers.txt lists on a later line.
- Modules form no cycle. x.c, x.h and x_private.h are one module.
- A folder has at most MOST_FILES .c files.
- No type name is defined in two files.
"""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

MOST_FILES = 22
CODE_FOLDERS = ("reducer", "oracles")

INCLUDE = re.compile(r'^#\s*include "([^"]+)"', re.MULTILINE)
# These rely on clang-format, which starts a line with each of them.
TYPE_NAME = re.compile(
    r"^(?:typedef )?(?:struct|union|enum) (\w+) \{"
    r"|^typedef (?!struct |union |enum )[^;]*?(?:\(\*(\w+)\)\([^;]*|\b(\w+));",
    re.MULTILINE,
)

# Paths are relative to ROOT.
Texts = dict[Path, str]
Includes = list[tuple[Path, Path]]


def read_code(root: Path) -> Texts:
    files = (file for folder in CODE_FOLDERS for file in sorted((root / folder).rglob("*.[ch]")))
    return {file.relative_to(root): file.read_text(encoding="utf-8") for file in files}


def read_layers(root: Path) -> dict[Path, int]:
    """For each folder, the number of its line."""
    lines = (root / "scripts/layers.txt").read_text(encoding="utf-8").splitlines()
    return {Path(word): rank for rank, line in enumerate(lines) for word in line.partition("#")[0].split()}


def module_of(file: Path) -> str:
    return str(file.with_suffix("")).removesuffix("_private")


def find_includes(texts: Texts) -> Includes:
    """Pairs of a file and a header of ours, which is looked for as the build does."""
    found = []
    for file, text in texts.items():
        for name in INCLUDE.findall(text):
            places = (folder / name for folder in (file.parent, Path("reducer"), *file.parents))
            found += [(file, header) for header in places if header in texts][:1]
    return found


def check_direction(texts: Texts, includes: Includes, layers: dict[Path, int]) -> Iterator[str]:
    folders = {file.parent for file in texts}
    for folder in sorted(folders.difference(layers)):
        yield f"{folder}: this folder is missing from scripts/layers.txt"
    for folder in sorted(set(layers) - folders):
        yield f"scripts/layers.txt: {folder} has no code"
    for file, header in includes:
        if file.parent in layers and layers[file.parent] < layers.get(header.parent, 0):
            yield f"{file}: includes {header}, whose folder comes later in scripts/layers.txt"


def check_cycles(includes: Includes) -> Iterator[str]:
    users: dict[str, list[str]] = defaultdict(list)
    for file, header in includes:
        if module_of(file) != module_of(header):
            users[module_of(header)].append(module_of(file))
    while True:
        try:
            TopologicalSorter(users).prepare()
            return
        except CycleError as error:
            cycle = error.args[1]
            yield "modules include each other: " + " -> ".join(cycle)
            users[cycle[1]] = [user for user in users[cycle[1]] if user != cycle[0]]


def check_sizes(texts: Texts) -> Iterator[str]:
    for folder, count in Counter(file.parent for file in texts if file.suffix == ".c").items():
        if count > MOST_FILES:
            yield f"{folder}: {count} .c files are more than {MOST_FILES}; split the folder"


def check_type_names(texts: Texts) -> Iterator[str]:
    homes: dict[str, list[str]] = defaultdict(list)
    for file, text in texts.items():
        for name in sorted({"".join(groups) for groups in TYPE_NAME.findall(text)}):
            homes[name].append(str(file))
    for name, files in homes.items():
        if len(files) > 1:
            yield f"the type {name} is defined in {' and '.join(files)}"


def main() -> int:
    root = Path(sys.argv[1])
    texts = read_code(root)
    includes = find_includes(texts)
    findings = [
        *check_direction(texts, includes, read_layers(root)),
        *check_cycles(includes),
        *check_sizes(texts),
        *check_type_names(texts),
    ]
    for finding in findings:
        print(finding)
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
