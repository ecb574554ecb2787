/* With --deep, puts the preprocessed text of Thrust, CUB or any other library in the place of a unit's
 * #include lines. That is far easier to cut than their files; system_headers.c is for code that needs their
 * macros. */
#include "analysis/expanded.h"
#include "passes/units.h"

static void propose_in(const PassInput *input, Unit unit, Proposals *out) {
    Text lines = {0};
    Array(Span) places = {0};
    array_each (include, includes_of(unit.source)) {
        if (!include->computed && !includes_resolve(input->program, unit.step, unit.source, include)) {
            text_format(&lines, "#include <%.*s>\n", (int)(include->name.end - include->name.start),
                        unit.source->text + include->name.start);
            array_push(&places, include->line);
        }
    }
    Strings forms =
        places.count ? expanded_headers(input->machine, unit.step, text_string(&lines)) : (Strings){0};
    array_each (form, &forms) {
        proposals_begin(out);
        proposals_rewrite(out, unit.source, places.items[0]);
        proposals_write(out, *form);
        for (size_t i = 1; i < places.count; i++) {
            proposals_delete(out, unit.source, places.items[i]);
        }
    }
    strings_free(&forms);
    array_free(&places);
    text_free(&lines);
}

static void propose(const PassInput *input, Proposals *out) {
    Units units = input->deep ? units_of(input->program) : (Units){0};
    array_each (unit, &units) {
        propose_in(input, *unit, out);
    }
    array_free(&units);
}

const Pass pass_library_headers = {.name = "library-headers",
                                   .style = PASS_CHOOSE,
                                   .keeps_meaning = true,
                                   .may_grow = true,
                                   .propose = propose};
