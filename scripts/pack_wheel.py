"""pack_wheel.py PREFIX VERSION OUT: packs an installed cured as a wheel, and prints the wheel's path.

pip puts bin/ and lib/cured/ under the environment's own prefix, so cured finds its parts as after `make install`.
A wheel cannot hold links, so each becomes a copy.
"""

from __future__ import annotations

import base64
import csv
import hashlib
import io
import platform
import stat
import sys
import zipfile
from pathlib import Path
from typing import Iterator

ROOT = Path(__file__).resolve().parent.parent
SUMMARY = "Reduces a failing CUDA program to a minimal reproducer with the same bug"


def platform_tag() -> str:
    """With the builder's glibc, so that pip refuses a machine on which cured could not start."""
    library, version = platform.libc_ver()
    system = "manylinux_" + "_".join(version.split(".")[:2]) if library == "glibc" else "linux"
    return f"{system}_{platform.machine()}"


def entries(prefix: Path, version: str, tag: str) -> Iterator[tuple[str, bytes, bool]]:
    """Each file's name in the wheel, its contents, and whether it is executable."""
    for file in sorted(prefix.rglob("*")):
        if file.is_file():
            path = file.relative_to(prefix)
            place = f"scripts/{path.name}" if path.parts[0] == "bin" else f"data/{path}"
            yield f"cured-{version}.data/{place}", file.read_bytes(), bool(file.stat().st_mode & stat.S_IXUSR)
    texts = {
        "METADATA": f"Metadata-Version: 2.1\nName: cured\nVersion: {version}\nSummary: {SUMMARY}\nLicense: MIT\n"
        f"Description-Content-Type: text/markdown\n\n{(ROOT / 'README.md').read_text(encoding='utf-8')}",
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: cured\nRoot-Is-Purelib: false\nTag: {tag}\n",
    }
    for name, text in texts.items():
        yield f"cured-{version}.dist-info/{name}", text.encode(), False


def add(wheel: zipfile.ZipFile, name: str, contents: bytes, is_executable: bool) -> None:
    entry = zipfile.ZipInfo(name, date_time=(2025, 1, 1, 0, 0, 0))
    entry.external_attr = (stat.S_IFREG | (0o755 if is_executable else 0o644)) << 16
    wheel.writestr(entry, contents, zipfile.ZIP_DEFLATED)


def write_wheel(prefix: Path, version: str, out: Path) -> Path:
    tag = f"py3-none-{platform_tag()}"
    path = out / f"cured-{version}-{tag}.whl"
    record, record_name = io.StringIO(), f"cured-{version}.dist-info/RECORD"
    rows = csv.writer(record, lineterminator="\n")
    with zipfile.ZipFile(path, "w") as wheel:
        for name, contents, is_executable in entries(prefix, version, tag):
            add(wheel, name, contents, is_executable)
            digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).rstrip(b"=").decode()
            rows.writerow([name, f"sha256={digest}", len(contents)])
        rows.writerow([record_name, "", ""])
        add(wheel, record_name, record.getvalue().encode(), False)
    return path


if __name__ == "__main__":
    if len(sys.argv) != 4 or not Path(sys.argv[1], "bin/cured").is_file():
        sys.exit("usage: pack_wheel.py PREFIX VERSION OUT, where PREFIX holds bin/cured")
    print(write_wheel(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3])))
