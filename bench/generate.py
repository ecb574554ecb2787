"""Large failing projects, the same on every run.

units-N      N units of 500 lines, half of them CUDA, in static libraries of ten. One is built for another GPU.
two-units-N  The same, all built alike, but a global of the first unit launches a kernel of the last.
thrust       Units that use Thrust. One is built for another GPU, and a plain kernel of it fails first.
chain-N      One file, in which the size of a copy comes through N functions and is one too large.
tally-N      A kernel faults only after all N additions of another, so hardly any candidate of its replay faults.

In the first two, every function of every unit runs, and the error is only checked at the end of main.
"""

from __future__ import annotations

import random
import re
from pathlib import Path
from string import Template

from cases import Case

TEMPLATES = Path(__file__).resolve().parent / "templates"
UNIT_LINES = 500
UNITS_PER_LIBRARY = 10
NAME = re.compile(r"(units|two-units|chain|tally)-([3-9]|[1-9][0-9]+)|thrust")

WRONG_ARCHITECTURE = ("no-kernel-image", "no kernel image is available")
UNREGISTERED = ("invalid-resource-handle", "invalid resource handle")


def fill(template: str, **values: object) -> str:
    return Template((TEMPLATES / template).read_text()).substitute(values)


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def is_cuda(unit: int) -> bool:
    return unit % 2 == 0


def unit_path(unit: int) -> str:
    return f"lib{unit // UNITS_PER_LIBRARY}/unit{unit}.{'cu' if is_cuda(unit) else 'cpp'}"


def unit_text(unit: int, extra: str) -> str:
    """As many stages as fit, a table of weights that fills the rest, and a function that runs them all."""
    numbers = random.Random(unit)
    kinds = ["kernel.cu", "filter.cpp"] if is_cuda(unit) else ["filter.cpp", "histogram.cpp"]
    head = f'#include "pipeline.h"\n{extra}namespace unit{unit} {{\n'
    stages: list[str] = []

    def text(weights: int) -> str:
        table = "".join(f"    {(unit + 7 * row) % 97}.5f,\n" for row in range(weights))
        calls = "".join(f"    unit{unit}::stage{stage}(frame);\n" for stage in range(len(stages)))
        return head + "".join(stages) + fill("unit_end.cpp", unit=unit, table=table, calls=calls)

    while text(1).count("\n") <= UNIT_LINES:
        values = {"gain": numbers.randint(2, 9), "bias": numbers.randint(1, 99)}
        stages.append(fill(kinds[len(stages) % 2], unit=unit, stage=len(stages), **values))
    stages.pop()
    return text(UNIT_LINES - text(0).count("\n"))


def write_build(folder: Path, libraries: dict[str, list[str]]) -> None:
    """The library called legacy is built for another GPU."""
    targets = "".join(f"add_library({name} STATIC {' '.join(files)})\n" for name, files in libraries.items())
    if "legacy" in libraries:
        targets += "set_target_properties(legacy PROPERTIES CUDA_ARCHITECTURES 87-real)\n"
    write(folder / "CMakeLists.txt", fill("CMakeLists.txt.in", targets=targets, libraries=" ".join(libraries)))


def write_main(folder: Path, count: int) -> None:
    declarations = "".join(f"void run_unit{unit}(Frame &frame);\n" for unit in range(count))
    calls = "".join(f"    run_unit{unit}(frame);\n" for unit in range(count))
    write(folder / "include/pipeline.h", fill("pipeline.h.in", declarations=declarations))
    write(folder / "main.cu", fill("main.cu", calls=calls))


def write_units(folder: Path, count: int, needs_two: bool) -> str:
    """Returns the kernel that fails."""
    cuda_units = [unit for unit in range(count) if is_cuda(unit)]
    guilty = cuda_units[-1] if needs_two else cuda_units[len(cuda_units) * 2 // 3]
    extras = {0: fill("early_global.cu"), guilty: fill("late_kernel.cu")} if needs_two else {}
    libraries: dict[str, list[str]] = {}
    for unit in range(count):
        write(folder / unit_path(unit), unit_text(unit, extras.get(unit, "")))
        library = "legacy" if unit == guilty and not needs_two else f"part{unit // UNITS_PER_LIBRARY}"
        libraries.setdefault(library, []).append(unit_path(unit))
    write_main(folder, count)
    write_build(folder, libraries)
    return "clear_scratch" if needs_two else f"scale{guilty}_0"


def write_thrust(folder: Path) -> str:
    algorithms = [
        "thrust::sort(values.begin(), values.end())",
        "thrust::inclusive_scan(values.begin(), values.end(), values.begin())",
        "frame.checksum += thrust::reduce(values.begin(), values.end())",
    ]
    for unit, algorithm in enumerate(algorithms):
        write(folder / f"unit{unit}.cu", fill("thrust.cu", unit=unit, algorithm=algorithm))
    write_main(folder, len(algorithms))
    write_build(folder, {"legacy": ["unit0.cu"], "analysis": ["unit1.cu", "unit2.cu"]})
    return "clamp0"


def chain_case(name: str, folder: Path, length: int) -> Case:
    steps = "".join(
        f"int step{step}(int size) {{ int before = step{step - 1}(size); return before + 1; }}\n"
        for step in range(1, length)
    )
    write(folder / "chain.cu", fill("chain.cu", steps=steps, length=length, last=length - 1))
    return Case(name, folder, "invalid-value", "nvcc chain.cu", "./a.out", "model", "cudaMemcpy", "invalid argument")


def tally_case(name: str, folder: Path, count: int) -> Case:
    numbers = range(1, count + 1)
    additions = "".join(f"    atomicAdd(count, {number});\n" for number in numbers)
    write(folder / "tally.cu", fill("tally.cu", additions=additions, total=sum(numbers)))
    return Case(name, folder, "illegal-address", "nvcc -arch=native tally.cu", "./a.out", "gpu", "use", "illegal")


def generated_case(name: str, folder: Path) -> Case:
    """Writes the project whose name matches NAME into the folder."""
    if name.startswith("chain-"):
        return chain_case(name, folder, int(name.removeprefix("chain-")))
    if name.startswith("tally-"):
        return tally_case(name, folder, int(name.removeprefix("tally-")))
    needs_two = name.startswith("two-")
    if name == "thrust":
        culprit = write_thrust(folder)
    else:
        culprit = write_units(folder, int(name.rsplit("-", 1)[1]), needs_two)
    error, prints = UNREGISTERED if needs_two else WRONG_ARCHITECTURE
    build = "cmake -S . -B build && cmake --build build"
    return Case(name, folder, error, build, "./build/pipeline", "model", culprit, prints)
