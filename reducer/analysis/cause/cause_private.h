/* What the files that trace a cause share. They call each other, as terms lead to terms. */
#pragma once

#include "analysis/cause/cause.h"
#include "analysis/cause/choice.h"

/* Copies cost no step of arithmetic, so these bound a chain of them, and the whole. */
enum { MOST_HOPS = 16, MOST_EVALUATIONS = 64, MOST_UPDATES = 16, MOST_TURNS = 4 };

/* How a term is asked for. */
typedef struct Demand {
    uint64_t time;
    const Activation *activation;
    uint64_t since; /* an older sample of the term is of another execution, as behind `&&` */
    unsigned steps, hops;
    unsigned spare_steps; /* those that are left, while each number on the way has been absurd */
    bool is_operand;      /* of a step of arithmetic */
    bool is_bystander;
    bool is_checked;     /* for a condition, which may be the judge of the program's results */
    bool compares;       /* that condition tests for equality, so both of its sides are results */
    bool crashed;        /* as for terms_add */
    TracedValue *target; /* what the statement updates, so that its terms do not lead back to it */
    const Code *later;   /* the update whose earlier value is asked for */
} Demand;

/* trace_values.c */

const Activation *tracing_activation_of(Cause *cause, const Codes *callers);
const Activation *tracing_activation_at(Cause *cause, const Sample *sample);
TracedValue *tracing_add_value(Cause *cause, const Code *term, Demand demand);
bool tracing_has_site(const Cause *cause, const Code *site);
Evaluation *tracing_begin(Cause *cause, const Definition *definition, Demand demand);
Evaluation *tracing_begin_test(Cause *cause, const Code *condition, Demand demand);
void trace_terms(Cause *cause, Evaluation *evaluation, Demand demand);
Evaluation *tracing_evaluate(Cause *cause, const Definition *definition, Demand demand);
/* What the terms of the definition are asked with. */
Demand tracing_demand_within(Cause *cause, ChosenDefinition chosen, const Code *term, Demand demand);
/* `argc > 1 ? atoi(argv[1]) : 8` is an option, whatever arithmetic it has on the count of arguments. */
bool tracing_reads_options(const Cause *cause, const Definition *definition);
/* The same text again is an earlier turn of a loop or a recursion. */
bool tracing_is_open(const Cause *cause, const Definition *definition);
TracedValue *trace_cuda_call(Cause *cause, const Definition *definition, Demand demand);
/* NULL if the tracing ends here. */
TracedValue *tracing_follow(Cause *cause, ChosenDefinition chosen, const Code *term, Demand demand);
TracedValue *trace_term(Cause *cause, const Code *term, Demand demand);

/* trace_pointers.c */

/* Whether it is an argument of the launch for which, by a snapshot, any memory of its size would do. */
bool tracing_gives_blank_buffer(const Cause *cause, const Definition *definition);
/* Of cuBLAS or the like, and not of the runtime or the driver. It may be NULL. */
bool name_is_of_library(const char *call);
/* The device records no values. But where it faults at a null pointer, and the host has made this one null,
 * that is what it read. Else NULL. */
const char *tracing_null_on_device(const Cause *cause, const TermDefinitions *definitions, TermRead read);
void tracing_advance_to_bad_pointers(const Cause *cause, Codes *terms);
TracedValue *trace_address(Cause *cause, const Code *term, const char *address, Demand demand);
/* A library may look at all the memory that it is given, so a good pointer keeps its allocation and its place
 * in that, but not the way by which it came. Any other value is returned as it is. */
TracedValue *tracing_shorten_good_pointer(Cause *cause, TracedValue *value, const Code *term, Demand demand);
/* Whether another pointer of the evaluation is known to be what fails, whatever the term is. */
bool tracing_is_beside_pointer(const Cause *cause, const Evaluation *evaluation, const Code *term,
                               Demand demand);

/* trace_results.c */

/* Whether it sums up over a loop that was over when the term was read. */
bool tracing_is_total(const Definition *definition, const Code *term);
/* A total that a check rejects may be wrong by any turn of its loop, and by one that was not made. So the
 * loop stays, with the tests on the way to the update. */
TracedValue *trace_total(Cause *cause, ChosenDefinition chosen, const Code *term, Demand demand);
/* A check would only be restated if a number stood for the result that it rejects. NULL if the term is no
 * such result. */
TracedValue *trace_result(Cause *cause, const Definition *definition, const Code *term, Demand demand);

/* trace_objects.c */

/* A pointer that has become null was once good: the bug is in how it was made, released and cleared. For
 * one that was never set, it is in what was set in its place. */
void trace_loss(Cause *cause, const TermDefinitions *definitions, TermRead read, Demand demand);
/* A field that the term reads was meant to be set, but only that of a copy was. Says whether that is so. */
bool trace_lost_writes(Cause *cause, const TermDefinitions *definitions, TermRead read);
/* An object that the cause reads after it was moved from has lost what it held. */
void trace_moves(Cause *cause);
/* An object that turns into the null pointer that fails may have allocated no bytes. What it is made from is
 * traced as for any object; this keeps the way from there to its pointer. */
void trace_owners_of_null(Cause *cause);
TracedValue *trace_object(Cause *cause, const Code *term, const TermDefinitions *definitions, TermRead read,
                          Demand demand);

/* trace_holders.c */

/* Follows an element of a container, or their count, to the statement that gave it; NULL if none did. */
TracedValue *trace_element(Cause *cause, TermRead read, Demand demand);
/* The same for an element of that holder, which no term reads. Its term is what was stored. */
TracedValue *trace_stored(Cause *cause, const Code *holder, TermRead read, Demand demand);
/* Keeps the statements that move or remove a holder's elements. `call` is as in a Taking. */
void trace_rearranging(Cause *cause, const Code *holder, const Code *call);
/* A container that the evaluation finds empty after a move must have had something to lose. The code may be
 * NULL, or name another object. */
void trace_emptied(Cause *cause, const Evaluation *evaluation, const Code *named);
/* Where the cause has no other suspect, or reads an element that nothing stored, the mistake may lie in
 * a key or in how a container is filled. So that code stays. */
void trace_holders(Cause *cause, bool has_arithmetic);

/* trace_bounds.c */

void trace_bounds(Cause *cause);

/* context_text.c */

enum { MOST_SETTERS = 2, MOST_CALLERS = 3 };

void context_keep(Cause *cause, const Source *source, Span span);
void context_keep_code(Cause *cause, const Code *code);
/* With the `if`s that it stands in. */
void context_keep_guarded(Cause *cause, const Code *code);
/* Of the loops and tests that it stands in. */
void context_keep_heads_around(Cause *cause, const Code *code);
void context_keep_test(Cause *cause, const Code *condition);
/* Whole, if it is a function and short. */
void context_keep_short_function(Cause *cause, const Decl *decl);
/* The function may be NULL. Its calls are kept only if they are few. */
void context_keep_head(Cause *cause, const Decl *function);
void context_keep_calls_of(Cause *cause, const Decl *function);

/* trace_context.c, trace_launch.c, trace_pins.c, trace_reuse.c */

void trace_way_to_fault(Cause *cause);
void trace_context(Cause *cause);
void trace_pins(Cause *cause);
void trace_reuse(Cause *cause);

/* trace_parameters.c */

/* The number in a field of a structure that the kernel is given, if the term reads that; else NULL. */
const char *tracing_given_field(Cause *cause, const Code *term);
/* The check that an overrun lacks would compare with a size that the kernel is given, and may never read. */
void trace_given_sizes(Cause *cause);

/* trace_uploads.c */

void trace_uploads(Cause *cause);
/* What a kernel reads from a field of an uploaded element is what that has found; NULL for another term. */
TracedValue *trace_uploaded_field(Cause *cause, const Code *term, Demand demand);

/* trace_state.c */

/* A test that skipped one of the definitions, after the chosen one was made, left the value as it was. */
void trace_skips(Cause *cause, const TermDefinitions *definitions, ChosenDefinition chosen, Demand demand);
/* The test that kept the code from running may have been given a wrong number. */
void trace_test_around(Cause *cause, const Code *skipped);
/* The tests that let it run must go on doing so. */
void trace_tests_of_change(Cause *cause, const Definition *change);
/* A test that was passed on the way to a pointer that is gone should have known of that. */
void trace_passed_tests(Cause *cause);
