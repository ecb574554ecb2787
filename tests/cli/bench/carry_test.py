"""In a reproducer's text here, `@N` says that what follows came from line N of the project; `@0`, from nowhere."""

import re
import tempfile
import unittest
from dataclasses import replace
from pathlib import Path

from carry import carry, hunks_between
from cases import case_names, read_case
from fix import hunks_of
from tokens import split


def spelled(text: str) -> str:
    return " ".join(token.text for token in split(text))


class Carrying(unittest.TestCase):
    def check(self, old: str, new: str, marked: str, expected: str | None, placed: int = 1) -> None:
        text = re.sub(r"@\d", "  ", marked)
        lines = [re.findall(r"@(\d)", marked[:token.start])[-1] for token in split(text)]
        tokens = [replace(token, origin=("a.cu", int(line))) for token, line in zip(split(text), lines)]
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "b.cu")
            file.write_text(text)
            count = carry(list(hunks_between(old, new, "a.cu")), {"b.cu": tokens}, Path(folder))
            self.assertEqual(spelled(file.read_text()), spelled(expected or text))
        self.assertEqual(count, placed if expected else 0)

    def test_neighbours_may_be_cut_and_laid_out(self) -> None:
        self.check("check(copy(&to, from, n), 1);", "check(copy(to, from, n), 1);",
                   "@1 copy(\n&to, @0 0 @1);", "copy(to, 0);")

    def test_the_same_text_from_another_line_stays(self) -> None:
        self.check("f(&a);\nf(&a);", "f(&a);\nf(a);", "@1 f(&a); @2 f(&a);", "f(&a); f(a);")

    def test_arguments_stand_for_inlined_parameters(self) -> None:
        self.check("return n / chunk;", "return (n + chunk - 1) / chunk;",
                   "@0 int k = job.n @1 / @0 size(2) @0;", "int k = (job.n + size(2) - 1) / size(2);")

    def test_a_member_gets_its_object(self) -> None:
        self.check("return Columns * Rows;", "return size_t(Columns) * Rows;",
                   "@0 f(v.@1 Columns * @0 v.@1 Rows @0);", "f(size_t(v.Columns) * v.Rows);")

    def test_a_parameter_may_have_lost_its_name_and_template_arguments(self) -> None:
        self.check("void f(const char *s, Box<float> box) {", "void f(const char *s, const Box<float> &box) {",
                   "@1 void f(Box) {", "void f(const Box &) {")

    def test_a_function_may_have_become_a_variable(self) -> None:
        self.check("int bytes() { return get(1, 2); }", "int bytes() { return get(1, 2) * 1024; }",
                   "@1 int bytes = kib @0; f();", "int bytes = kib * 1024; f();")

    def test_each_copy_changes(self) -> None:
        self.check("take(&a);", "take(a);", "@1 take(&a); take(&a);", "take(a); take(a);")

    def test_a_value_may_stand_for_what_changes(self) -> None:
        self.check("dim3 block(o.tile, o.tile);", "dim3 block(16, 16);",
                   "@1 dim3 block(@0 side@1, @0 side@1);", "dim3 block(16, 16);")

    def test_text_that_became_a_default_is_gone(self) -> None:
        self.check("take(&d, bins);", "take(&d, bytes);", "@1 take(&d, @0 1 @1);", None)

    def test_a_hunk_that_is_gone_is_not_counted(self) -> None:
        self.check("f(1);\ng();\nh(2);", "f(3);\ng();\nh(4);", "@3 h(2);", "h(4);")
        self.check("f(1);\ng();", "f(3);\ng();", "@2 g();", None)

    def test_a_new_statement_goes_beside_the_nearest_of_its_block(self) -> None:
        old, new = "{\na();\nb();\nc(n);\n}\nd();", "{\na();\nx(n);\nb();\nc(n);\n}\nd();"
        self.check(old, new, "@0 { int k = @4 c(@0 m@4); @0 }", "{ x(m); int k = c(m); }")
        self.check(old, new, "@2 a(); @6 d();", "a(); x(n); d();")
        self.check(old, new, "@6 d();", None)

    def test_a_move_is_made_whole_or_not_at_all(self) -> None:
        old, new = "{\na();\n}\nint x;\n{\nb();\n}", "{\n}\nint x;\n{\nb();\na();\n}"
        self.check(old, new, "@2 a(); @6 b();", "b(); a();", placed=2)
        self.check(old, new, "@2 a();", None)

    def test_each_fix_of_the_corpus_fits_its_project(self) -> None:
        diffs = [(case, diff) for case in map(read_case, case_names()) if (diff := case.file("fix.diff"))]
        self.assertTrue(diffs)
        for case, diff in diffs:
            with self.subTest(case.name), tempfile.TemporaryDirectory() as folder:
                self.assertTrue(hunks_of(case, diff, Path(folder)))


unittest.main()
