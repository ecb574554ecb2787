#include "reduction/sending.h"

#include "base/path.h"
#include "base/pattern.h"
#include "program/private_values.h"
#include "reduction/private_patch.h"
#include "report/script.h"

enum { MOST_LISTED = 20 };

/* The control's patch quotes the files that it changes. */
static bool quotes_withheld_file(const Source *file, const PrivateItems *withheld) {
    array_each (item, withheld) {
        if (item->file && strstr(file->text, item->name)) {
            return true;
        }
    }
    return false;
}

/* NULL if the verified script has nothing to hide. */
static const Source *script_without(const Setup *setup, const Subject *subject, const Program *program,
                                    const Program *rest) {
    if (hash_equal(recipe_hash(&program->recipe), recipe_hash(&rest->recipe))) {
        return NULL;
    }
    const Goal *goal = judge_goal(subject->judge);
    char *patch = judge_control_patch(subject->judge, program),
         *lines = judge_repaired_lines(subject->judge, program, NULL);
    ScriptNames names = script_names(program, goal);
    char *text = script_write(rest,
                              &(ReproducerOptions){.failure = &subject->failure,
                                                   .goal = goal,
                                                   .control_patch = patch,
                                                   .repaired_lines = lines,
                                                   .anonymized = setup->options->anonymize,
                                                   .scrubbed = true},
                              &names);
    SourceBuilder *builder = source_builder_new();
    source_builder_write(builder, text, strlen(text), (Place){0});
    free(text);
    script_names_free(&names);
    free(patch);
    free(lines);
    return source_builder_finish(builder, SCRIPT_NAME, SOURCE_DATA, true);
}

static Strings list_contents(const Program *files, const Program *program, const Strings *missing) {
    Strings holds = {0};
    array_each (file, &files->sources) {
        if ((*file)->kind == SOURCE_DATA && !string_equal((*file)->path, SCRIPT_NAME)) {
            strings_take(&holds, string_format("%s (%zu byte%s)", (*file)->path, (*file)->size,
                                               (*file)->size == 1 ? "" : "s"));
        }
    }
    PrivateItems items = private_items(program);
    array_each (item, &items) {
        if (!item->file && !strings_have(missing, item->name)) {
            strings_add_new(&holds, item->name);
        }
    }
    private_items_free(&items);
    array_each (variable, &program->recipe.environment) {
        strings_take(&holds, string_format("$%.*s", (int)strcspn(*variable, "="), *variable));
    }
    return holds;
}

static bool is_listed(const PrivateItems *items, const PrivateItem *wanted) {
    array_each (item, items) {
        if (item->kind == wanted->kind && string_equal(item->content.text, wanted->content.text)) {
            return true;
        }
    }
    return false;
}

static PrivateItems choose_withheld(const Program *program, const Failure *failure,
                                    const PrivateItems *unreduced, Archive *archive) {
    PrivateItems all = private_items(program), withheld = {0};
    array_each (item, &all) {
        bool is_uncut = item->file && private_is_uncut(item->file, failure);
        if (!is_uncut && !is_listed(unreduced, item)) {
            free(item->name);
            continue;
        }
        array_push(&withheld, *item);
        strings_add_new(&archive->missing, item->name);
        archive->can_grow |= is_listed(unreduced, item);
    }
    array_free(&all);
    array_each (item, unreduced) {
        if (item->file && item->file->kind != SOURCE_DATA) {
            array_push(&withheld, {item->kind, string_copy(item->name), item->content, item->file});
            strings_add_new(&archive->missing, item->name);
            archive->can_grow = true;
        }
    }
    return withheld;
}

Archive sending_choose(const Setup *setup, const Subject *subject, const Program *program,
                       const Program *reproducer, const PrivateItems *unreduced) {
    Archive archive = {0};
    PrivateItems withheld = choose_withheld(program, &subject->failure, unreduced, &archive);
    const Program *rest = private_withhold(program, &withheld);
    const Source *script = script_without(setup, subject, program, rest);
    ScriptNames names = script_names(program, judge_goal(subject->judge));
    Sources files = {0};
    array_each (item, &reproducer->sources) {
        const Source *file = script && string_equal((*item)->path, SCRIPT_NAME) ? script : *item;
        bool is_the_programs = program_source(program, file->path) != NULL;
        /* The test script is the judge, so nothing can tell which of it the failure needs. */
        bool is_test = string_equal(file->path, names.test);
        bool is_private_patch = string_equal(file->path, names.patch) &&
                                (quotes_withheld_file(file, &withheld) ||
                                 private_patch_tells_more(file->text, rest, setup->options->anonymize));
        if (is_test || is_private_patch) {
            strings_add(&archive.missing, file->path);
        } else if (!is_the_programs || program_source(rest, file->path)) {
            array_push(&files, source_retain(file));
        }
    }
    archive.files = program_new(files, (Recipe){0});
    archive.holds = list_contents(archive.files, program, &archive.missing);
    script_names_free(&names);
    source_release(script);
    program_release(rest);
    private_items_free(&withheld);
    return archive;
}

static void print_list(const char *before, const Strings *names) {
    fputs(before, stdout);
    for (size_t i = 0; i < names->count && i < MOST_LISTED; i++) {
        char *printable = pattern_replace("[\\x01-\\x1f\\x7f]", names->items[i], "?");
        printf("%s%s", i ? ", " : "", printable);
        free(printable);
    }
    if (names->count > MOST_LISTED) {
        printf(", and %zu more that result.json lists", names->count - MOST_LISTED);
    }
    puts(names->count ? "" : "nothing but " SCRIPT_NAME);
}

void sending_print(const Archive *archive, const char *folder) {
    if (archive->missing.count) {
        printf("  %s/repro.tar.gz is incomplete; %s/repro is whole, but may hold private data\n", folder,
               folder);
        print_list(archive->can_grow ? "  missing, as not yet reduced: "
                                     : "  missing, as cured cannot cut it to what the failure needs: ",
                   &archive->missing);
        if (!archive->can_grow) {
            printf("  if that data may be shown, send %s/report.md and the folder %s/repro\n", folder,
                   folder);
        }
    } else {
        printf("  send it: %s/report.md and %s/repro.tar.gz\n", folder, folder);
    }
    print_list("  besides code, the archive holds ", &archive->holds);
}
