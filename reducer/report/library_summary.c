#include "report/library_summary.h"

LibrarySummaries library_summaries(const Program *program) {
    LibrarySummaries summaries = {0};
    Sources libraries = program_libraries(program);
    array_each (first, &libraries) {
        LibrarySummary summary = {(*first)->library.name, (*first)->library.version,
                                  source_library_folder(*first), 0};
        string_set(&summary.folder, string_format("%s/", summary.folder));
        array_each (source, &program->sources) {
            summary.files += source_is_compiled(*source) && source_shares_library(*first, *source);
        }
        array_push(&summaries, summary);
    }
    array_free(&libraries);
    return summaries;
}

char *library_summary_title(const LibrarySummary *summary) {
    return summary->version ? string_format("%s %s", summary->name, summary->version)
                            : string_copy(summary->name);
}

void library_summaries_free(LibrarySummaries *summaries) {
    array_each (summary, summaries) {
        free(summary->folder);
    }
    array_free(summaries);
}
