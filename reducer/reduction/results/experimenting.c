#include "reduction/results/experimenting.h"

#include "analysis/results/kept_calls.h"
#include "analysis/results/operands.h"
#include "analysis/results/printing.h"
#include "analysis/results/stand_ins.h"
#include "base/clock.h"
#include "reduction/results/nan_birth.h"
#include "reduction/results/repair.h"
#include "reduction/results/rounding.h"
#include "terminal/interrupt.h"

typedef struct Experimenting {
    Setup *setup;
    Subject *subject;
    Cancel cancel;
    Analyzer *analyzer; /* NULL unless cured can build the code, and has a control or seeks one */
    RestatedRepair restated;
    bool has_nan_birth; /* beside its repairs */
} Experimenting;

/* A repair holds on to names, which --anonymize must be free to change. */
static bool seeks_repair(const Experimenting *work) {
    const Judge *judge = work->subject->judge;
    return judge_is_unexplained(judge) && !judge_lead(work->subject->judge)->needs_control &&
           !work->setup->options->anonymize;
}

static Analyzer *open_analyzer(Experimenting *work) {
    Setup *setup = work->setup;
    bool is_needed = (control_is_set(&judge_lead(work->subject->judge)->control) || seeks_repair(work)) &&
                     recipe_compiles_cuda(&work->subject->program->recipe);
    const char *scratch = is_needed ? setup_folder(setup, "experiments", NULL) : NULL;
    return scratch ? setup_new_analyzer(setup, scratch, &work->cancel) : NULL;
}

/* --match and a test's patterns are about what the project's own check prints. */
static bool may_replace_check(const Experimenting *work) {
    return !work->setup->options->goal.match && test_rules_are_plain(&work->subject->failure.rules);
}

/* Many changes take a NaN away and leave its mistake. Unless one is at the birth, that is reduced instead. */
static const Program *mark_repairs(Experimenting *work, bool follows) {
    Judge *judge = work->subject->judge;
    const Program *marked = repair_seek(work->setup, work->subject, work->analyzer, &work->cancel,
                                        follows && may_replace_check(work) ? &work->restated : NULL);
    if (!marked || !follows || !judge_saw_nan(judge) || !judge_check_shows_nan(judge)) {
        return marked;
    }
    const Program *with_birth = nan_birth_mark(work->setup, marked, &work->subject->failure);
    work->has_nan_birth = with_birth != NULL;
    if (!with_birth) {
        control_free(&judge_lead(judge)->control);
    }
    if (!work->restated.gives_nan) { /* as that of a test around the birth */
        restated_repair_free(&work->restated);
    }
    program_release(marked);
    return with_birth;
}

/* The Program with the text of its cause marked; NULL if that is not known. */
static const Program *mark_cause(Experimenting *work, bool follows) {
    const Lead *lead = judge_lead(work->subject->judge);
    if (work->analyzer && !lead->is_rounding && seeks_repair(work)) {
        return mark_repairs(work, follows);
    }
    if (!work->analyzer || (!lead->is_rounding && !(follows && lead->calls.count))) {
        return NULL;
    }
    Analysis *analysis = analysis_new(work->analyzer, work->subject->program);
    const Program *marked = lead->is_rounding
                                ? rounding_locate(work->setup, work->subject, analysis, &work->cancel)
                                : kept_calls_mark(analysis_graph(analysis), &lead->calls);
    analysis_delete(analysis);
    return marked;
}

static bool has_repairs(const Experimenting *work) {
    return judge_lead(work->subject->judge)->control.repairs.count > 0;
}

static const PrintedElement checksum = {.index = PRINTED_CHECKSUM};

/* Under a repair, neither a wait nor the element's type can matter. */
static const Program *add_print(const Experimenting *work, const DeclGraph *graph, const Code *download,
                                PrintedElement element) {
    element.takes_any = has_repairs(work);
    return printing_add(graph, download, element, &work->subject->failure.reported);
}

typedef struct Listings {
    const Experimenting *work;
    const Program *program;
    char *outputs[2]; /* the second is the control's */
} Listings;

static void list_elements(void *context, size_t is_controlled) {
    Listings *listings = context;
    listings->outputs[is_controlled] = judge_variant_output(listings->work->subject->judge, listings->program,
                                                            is_controlled, &listings->work->cancel);
}

static PrintedElement differing_element(const Experimenting *work, const DeclGraph *graph,
                                        const Code *download) {
    Listings listings = {
        work, add_print(work, graph, download, (PrintedElement){.index = PRINTED_SAMPLES}), {0}};
    if (!listings.program) {
        return checksum;
    }
    parallel_for(2, 2, list_elements, &listings);
    PrintedElement element = printing_choose(listings.outputs[0], listings.outputs[1], has_repairs(work));
    free(listings.outputs[0]);
    free(listings.outputs[1]);
    program_release(listings.program);
    return element;
}

static bool compare_element(Experimenting *work, const DeclGraph *graph, const Code *download,
                            PrintedElement element) {
    Subject *subject = work->subject;
    const Program *printing = add_print(work, graph, download, element);
    bool compares =
        printing && judge_follow_variant(subject->judge, printing, true, &work->cancel, &subject->failure);
    program_release(printing);
    return compares;
}

/* Where rounding upsets a check of floating-point numbers only a little, its tolerance may be the mistake. So
 * it stays. */
static bool compare_download(Experimenting *work, const Program *program, bool takes_any_numbers) {
    Analysis *analysis = analysis_new(work->analyzer, program);
    const DeclGraph *graph = analysis_graph(analysis);
    Precursors precursors = judge_precursors(work->subject->judge);
    Lead *lead = judge_lead(work->subject->judge);
    const Frames *stack = NULL;
    const Code *racing = printing_find_download(graph, &lead->calls, &stack);
    const Code *download = racing ? racing : printing_find_download(graph, &precursors, &stack);
    bool compares = download && (takes_any_numbers || printing_gets_whole_numbers(download));
    if (compares) {
        PrintedElement element = differing_element(work, graph, download);
        compares = compare_element(work, graph, download, element) ||
                   (element.index != PRINTED_CHECKSUM && compare_element(work, graph, download, checksum));
    }
    for (size_t i = 0; compares && i < stack->count; i++) {
        array_push(&lead->printed_at, frame_copy(&stack->items[i]));
    }
    precursors_free(&precursors);
    analysis_delete(analysis);
    return compares;
}

/* What the reproducer has in place of the project's data, or NULL. The caller frees it. */
static char *compare_with_recorded_operands(Experimenting *work, const Program *marked) {
    Judge *judge = work->subject->judge;
    Analysis *analysis = analysis_new(work->analyzer, marked);
    const Program *watching = operands_watch(analysis_graph(analysis), &judge_lead(judge)->control.rounding);
    char *output = watching ? judge_variant_output(judge, watching, false, &work->cancel) : NULL;
    bool is_gross = false;
    const Program *restated = output ? operands_restate(analysis_graph(analysis), output, &is_gross) : NULL;
    bool compares = restated && compare_download(work, restated, is_gross);
    program_release(restated);
    free(output);
    program_release(watching);
    analysis_delete(analysis);
    return compares ? string_copy("Its formula has the operands with which rounding mattered most.") : NULL;
}

/* What the reproducer has in place of the kernels' work; NULL if they stay. The caller frees it. */
static char *compare_with_stand_ins(Experimenting *work, const Program *marked) {
    Subject *subject = work->subject;
    Lead *lead = judge_lead(subject->judge);
    Analysis *analysis = analysis_new(work->analyzer, marked);
    StandIns stand_ins =
        stand_ins_add(analysis_graph(analysis), &lead->calls, &lead->buffers, &subject->failure.reported);
    analysis_delete(analysis);
    lead->control.has_stand_ins = true;
    bool compares =
        stand_ins.program && (stand_ins.prints ? judge_follow_variant(subject->judge, stand_ins.program, true,
                                                                      &work->cancel, &subject->failure)
                                               : compare_download(work, stand_ins.program, true));
    program_release(stand_ins.program);
    lead->control.has_stand_ins = compares;
    if (!compares) {
        string_set(&stand_ins.account, NULL);
    }
    return stand_ins.account;
}

/* What the reproducer has in place of the project's kernels, or NULL. The caller frees it. */
static char *compare_restated(Experimenting *work) {
    Subject *subject = work->subject;
    SubjectOrigin origin = subject_origin(subject);
    judge_exchange_repairs(subject->judge, &work->restated.repairs);
    if (judge_follow_variant(subject->judge, work->restated.program, true, &work->cancel,
                             &subject->failure)) {
        subject_stand_for(subject, origin);
        return string_copy("It has only the passage around that change.");
    }
    judge_exchange_repairs(subject->judge, &work->restated.repairs);
    frames_free(&origin.stack);
    return NULL;
}

/* Without a cure or a check, a cut that makes undefined behaviour would do as well, unless only ptxas sees
 * the control. */
static bool tells_bug_apart(const Control *control) {
    return control_frees_kernel(control) &&
           (control_has_cure(control) || strings_have(&control->flags, "-Xptxas"));
}

static bool compare_with_control(Experimenting *work, const Program *marked) {
    Failure *failure = &work->subject->failure;
    const Lead *lead = judge_lead(work->subject->judge);
    if (!work->analyzer || !tells_bug_apart(&lead->control) || failure_differs_from_control(failure) ||
        !may_replace_check(work)) {
        return false;
    }
    char *account = work->restated.program          ? compare_restated(work)
                    : lead->is_rounding             ? compare_with_recorded_operands(work, marked)
                    : lead->buffers.count && marked ? compare_with_stand_ins(work, marked)
                                                    : NULL;
    if (!account && (work->has_nan_birth ||
                     !compare_download(work, marked ? marked : work->subject->program, !lead->is_rounding))) {
        return false;
    }
    failure->is_marked = true;
    string_set(&failure->explanation,
               string_format("%s In place of the project's check, the reproducer prints a result, to be "
                             "compared with the control's.%s%s",
                             failure->explanation, account ? " " : "", account ? account : ""));
    free(account);
    return true;
}

/* False if it is given up: without a passage, the replay of a NaN's birth is reduced far sooner. */
static bool follow_control(Experimenting *work, const Program *marked) {
    Subject *subject = work->subject;
    if (compare_with_control(work, marked)) {
        return true;
    }
    if (work->has_nan_birth && may_replace_check(work)) {
        judge_drop_lead(subject->judge);
        return false;
    }
    if (marked && !judge_follow_variant(subject->judge, marked, false, &work->cancel, &subject->failure)) {
        judge_forget_cure(subject->judge);
    }
    return true;
}

bool subject_experiment(Setup *setup, Subject *subject, bool follows) {
    if (!subject->judge || !judge_can_experiment(subject->judge)) {
        return false;
    }
    console_status(setup->console, "running it under compute-sanitizer and with other flags, to compare");
    double start = clock_now();
    Experimenting work = {.setup = setup,
                          .subject = subject,
                          .cancel = {.parent = interrupt_first(), .deadline = setup_deadline(setup)}};
    judge_experiment(subject->judge, &work.cancel, &subject->failure);
    work.analyzer = open_analyzer(&work);
    const Program *marked = mark_cause(&work, follows);
    judge_blame_by_lead(subject->judge, &subject->failure);
    bool has_followed = follows && judge_follow_lead(subject->judge, &work.cancel, &subject->failure) &&
                        follow_control(&work, marked);
    if (has_followed) {
        const Program *examined = program_retain(judge_examined(subject->judge));
        program_release(subject->program);
        subject->program = examined;
    }
    program_release(marked);
    restated_repair_free(&work.restated);
    if (work.analyzer) {
        analyzer_delete(work.analyzer);
    }
    stats_add(setup->stats, "experiments", clock_now() - start);
    return has_followed;
}
