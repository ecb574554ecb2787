/* Removes the files that only the running program could read, and parts of those that it needs. */
#include <stdio.h>

#include "passes/data/data_cuts.h"
#include "passes/kit/steps.h"

static void propose_removals(const PassInput *input, Proposals *out) {
    const Program *program = input->program;
    Sources files = {0};
    array_each (source, &program->sources) {
        if ((*source)->kind != SOURCE_CODE && (*source)->kind != SOURCE_LIBRARY &&
            steps_reading(&program->recipe, (*source)->path) == 0) {
            array_push(&files, *source);
        }
    }
    Hash premise = data_premise(program);
    size_t group = private_group_size(DATA_TABLE, files.count);
    for (size_t i = 0; i < files.count; i++) {
        if (i % group == 0) {
            proposals_begin(out);
            proposals_premise(out, premise);
        }
        proposals_remove_file(out, files.items[i]->path);
    }
    array_free(&files);
}

static size_t indentation(const Source *file, uint32_t line) {
    return strspn(file->text + source_line(file, line).start, " \t");
}

/* The last of the lines that are indented under this one, as a function's are in Python. */
static uint32_t end_of_block(const Source *file, uint32_t first) {
    uint32_t last = first;
    for (uint32_t line = first + 1; line <= source_line_count(file); line++) {
        bool is_blank = file->text[source_line(file, line).start + indentation(file, line)] == '\n';
        if (!is_blank && indentation(file, line) <= indentation(file, first)) {
            break;
        }
        last = is_blank ? last : line;
    }
    return last;
}

static void propose_cut(const Source *file, Span span, Hash premise, Proposals *out) {
    data_begin(premise, file->path, out);
    proposals_delete(out, file, span);
}

static void propose_end_comment(const Source *file, Span line, Hash premise, Proposals *out) {
    const char *start = file->text + line.start + strspn(file->text + line.start, " \t");
    const char *end = file->text + line.end - (file->text[line.end - 1] == '\n');
    for (const char *at = start; at + 1 < end; at++) {
        if (strchr(" \t", at[0]) && at[1] == '#') {
            propose_cut(file, (Span){(uint32_t)(at - file->text), (uint32_t)(end - file->text)}, premise,
                        out);
        }
    }
}

static void propose_lines(const Source *file, DataForm form, Hash premise, Proposals *out) {
    uint32_t lines = source_line_count(file), group = (uint32_t)private_group_size(form, lines);
    for (uint32_t first = string_starts(file->text, "#!") ? 2 : 1; first <= lines; first += group) {
        uint32_t last = first + group - 1 < lines ? first + group - 1 : lines;
        Span span = {source_line(file, first).start, source_line(file, last).end};
        propose_cut(file, span, premise, out);
        if (group == 1 && end_of_block(file, first) > first) {
            propose_cut(file, (Span){span.start, source_line(file, end_of_block(file, first)).end}, premise,
                        out);
        }
        if (group == 1 && form <= DATA_SETTINGS) {
            propose_end_comment(file, span, premise, out);
        }
    }
}

static void visit_parts(const PassInput *input, const Source *file, Hash premise, Proposals *out) {
    (void)input;
    DataForm form = private_data_form(file);
    if (form < DATA_BINARY) {
        propose_lines(file, form, premise, out);
    }
    Spans blocks = form == DATA_BINARY ? data_blocks(file) : (Spans){0};
    array_each (block, &blocks) {
        propose_cut(file, *block, hash_add_number(premise, block->start), out);
    }
    array_free(&blocks);
}

/* No edit reaches into a file that stays on disk. If its start or its end is enough, that takes its place. */
static void visit_large(const PassInput *input, const Source *file, Hash premise, Proposals *out) {
    enum { PART_BYTES = 1 << 19 };
    (void)input;
    FILE *stream = file->text ? NULL : fopen(file->backing, "rbe");
    for (int is_end = 0; stream && is_end <= 1; is_end++) {
        char *part = arena_new(&out->arena, PART_BYTES);
        size_t size = fseek(stream, is_end ? -PART_BYTES : 0, is_end ? SEEK_END : SEEK_SET) == 0
                          ? fread(part, 1, PART_BYTES, stream)
                          : 0;
        data_begin(hash_add_number(premise, (uint64_t)is_end), file->path, out);
        proposals_create_file(out, file->path, SOURCE_DATA);
        proposals_write_bytes(out, part, size);
    }
    if (stream) {
        fclose(stream);
    }
}

static void propose_parts(const PassInput *input, Proposals *out) {
    data_visit_files(input, out, visit_parts);
}

static void propose_large(const PassInput *input, Proposals *out) {
    data_visit_files(input, out, visit_large);
}

const Pass pass_data_files = {.name = "data-files", .style = PASS_COMBINE, .propose = propose_removals};
const Pass pass_large_data = {.name = "large-data", .style = PASS_CHOOSE, .propose = propose_large};
const Pass pass_data_lines = {.name = "data-lines", .style = PASS_COMBINE, .propose = propose_parts};
