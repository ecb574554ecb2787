#include "reduction/device_coverage.h"

#include "analysis/guard/policy.h"
#include "analysis/instrument/device_lines.h"
#include "base/clock.h"
#include "base/path.h"

/* Less code is cut sooner than it is built again. */
enum { FEWEST_TOKENS = 1500, FEWEST_SITES = 24 };

static json_t *measure(Setup *setup, const Subject *subject, Analyzer *analyzer, const Cancel *cancel) {
    if (subject->code_is_fixed || !judge_kernels_end(subject->judge) ||
        !policy_cuts_unrun_kernels(&subject->failure) ||
        program_size(subject->program).tokens < FEWEST_TOKENS) {
        return NULL;
    }
    console_status(setup->console, "finding which device code runs");
    double start = clock_now();
    analyzer_watch(analyzer, cancel);
    Analysis *analysis = analysis_new(analyzer, subject->program);
    Codes sites = device_lines_find_sites(analysis_graph(analysis));
    const Program *watching =
        sites.count >= FEWEST_SITES ? device_lines_watch(subject->program, &sites) : NULL;
    char *output = watching ? judge_output(subject->judge, watching, cancel) : NULL;
    json_t *coverage = output ? device_lines_read(output, &sites) : NULL;
    free(output);
    program_release(watching);
    array_free(&sites);
    analysis_delete(analysis);
    stats_add(setup->stats, "covering device code", clock_now() - start);
    return coverage;
}

/* Threads that race may take other branches in another run, so a resumed search reads it. */
json_t *device_coverage_find(Setup *setup, const Subject *subject, Analyzer *analyzer, const char *state,
                             const Cancel *cancel) {
    char *path = path_join(state, "device_coverage.json");
    json_t *coverage = json_read_file(path, NULL);
    if (!coverage && (coverage = measure(setup, subject, analyzer, cancel)) && !cancel_is_raised(cancel)) {
        json_write_file(path, coverage, NULL);
    }
    free(path);
    return coverage;
}
