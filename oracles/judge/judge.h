/* The Judge finds out how a program fails, and then whether each candidate fails in the same way.
 * It chooses the oracle, orders the builds and runs that this needs, and repeats them for a flaky failure. */
#pragma once

#include "base/parallel.h"
#include "oracles/experiments/lead.h"
#include "oracles/judge/verdict.h"
#include "program/failure.h"
#include "program/goal.h"
#include "program/machine.h"
#include "program/observation.h"

typedef struct Judge Judge;

/* Whether --error and --match can be understood; an unknown name gets the nearest known one. Runs nothing. */
bool judge_accepts_goal(const Goal *goal, Error *error);
/* Whether the goal is a failure of the build. */
bool judge_goal_is_build(const Goal *goal);
/* Whether a fault in a kernel could meet it. */
bool judge_goal_may_be_fault(const Goal *goal);
/* The short spelling of a Failure's error, as for --error: "no-kernel-image". The caller frees it. */
char *judge_short_name(const char *error);

/* The goal, the machine and the observer outlive the Judge. */
Judge *judge_new(const Goal *goal, const Machine *machine, Observer observer);
void judge_delete(Judge *judge);
/* The run is a test, with these rules, which are copied. If it passes, an error that it looked at is no
 * failure, unless the goal names it. */
void judge_set_test(Judge *judge, const TestRules *rules);

/* Builds and runs the program once, or a few times if a named failure does not show at once.
 * With a failure, fills `failure`, diagnosis included, which the caller frees. Otherwise `why` explains,
 * as it does where the failure is the right one but for --match.
 * A Program with only a run command, and no files, runs that command where the user stands. */
Finding judge_examine(Judge *judge, const Program *program, const Cancel *cancel, Failure *failure,
                      Error *why);

/* After judge_examine, in place of judge_adopt: for a kernel's fault, finds the statement with memcheck and
 * completes `failure` with it. */
void judge_locate(Judge *judge, const Cancel *cancel, Failure *failure);
/* After judge_examine: the calls behind what a snapshot shows become precursors, in `failure` too. */
void judge_blame_arguments(Judge *judge, SnapshotBlame blame, Failure *failure);
/* After judge_examine: whether experiments may tell why a result is wrong, or find one where the program has
 * no check. */
bool judge_can_experiment(const Judge *judge);
/* After judge_examine: whether the failure is a NaN, or a kernel's wrong result that shows one. */
bool judge_saw_nan(const Judge *judge);
/* Whether the check that failed shows it, and not only some other part of the output. */
bool judge_check_shows_nan(const Judge *judge);
/* If judge_saw_nan: see experiments/healing.h. */
bool judge_find_nan_launch(Judge *judge, const char *folder, const Cancel *cancel, Failure *failure,
                           Error *why);
/* Makes the experiments, and adds their outcomes and what follows from those to `failure`. */
void judge_experiment(Judge *judge, const Cancel *cancel, Failure *failure);
/* After that: what they found. Until it is followed, the caller may add what it finds out itself. */
Lead *judge_lead(Judge *judge);
/* After that: whether a variant of the Program passes its check. Threads may call it at once. */
Answer judge_variant_passes(const Judge *judge, const Program *variant, const Cancel *cancel);
/* The same by one short run with a variable, "NAME=value", which may share a process with others. */
Answer judge_variant_seems_to_pass(const Judge *judge, const Program *variant, const char *variable,
                                   const Cancel *cancel);
/* Whether memcheck finds something in it. */
bool judge_variant_overruns(const Judge *judge, const Program *variant, const Cancel *cancel);
/* Whether its check fails with the same numbers. */
bool judge_variant_fails_alike(const Judge *judge, const Program *variant, const Cancel *cancel);
/* What it prints, as it is or under the Lead's control. The caller frees it. */
char *judge_variant_output(const Judge *judge, const Program *variant, bool is_controlled,
                           const Cancel *cancel);
/* Names a launch of one of the Lead's kernels, in `failure` too. */
void judge_blame_by_lead(Judge *judge, Failure *failure);
/* The calls that led to the failure. The caller frees the result. */
Precursors judge_precursors(const Judge *judge);
/* After that: whether the result repeats, and nothing changes it. */
bool judge_is_unexplained(const Judge *judge);
/* After that: goes on with the control that they found, or with a sanitizer's finding in place of `failure`.
 * False, with nothing changed, if there is neither. */
bool judge_follow_lead(Judge *judge, const Cancel *cancel, Failure *failure);
/* Goes back to the goal that it was given. */
void judge_drop_lead(Judge *judge);
/* After a control was followed: goes on with a variant of the Program, if that has the wrong result, and the
 * control's cure mends it. `is_compared` becomes the control's. */
bool judge_follow_variant(Judge *judge, const Program *variant, bool is_compared, const Cancel *cancel,
                          Failure *failure);
/* Gives the control these repairs, for a variant with other text, and leaves its own in their place. */
void judge_exchange_repairs(Judge *judge, Strings *repairs);
/* Goes on with the control alone. */
void judge_forget_cure(Judge *judge);
/* The Program of the last judge_examine, or the variant of it in which the finding that is followed shows. */
const Program *judge_examined(const Judge *judge);
/* Before judge_examine of a Program that was written to show the other Judge's failure, which may be a
 * finding that experiments led to, or the NaN of a result that they do not explain. */
void judge_take_over(Judge *judge, const Judge *other);
/* After judge_examine has found a hang: a launch that takes longer is stuck, by those that returned. */
double judge_stuck_seconds(const Judge *judge);
/* After judge_examine has found a sanitizer's finding with a kernel: see finding_launch.h. That launch
 * becomes the finding's, in `failure` too. */
uint64_t judge_find_launch(Judge *judge, size_t jobs, const Cancel *cancel, Failure *failure);
/* After a judge_examine that found its goal: takes the first of the run's failures that fits, if any does. */
bool judge_choose(Judge *judge, FailureTest fits, const void *context, Failure *failure);
/* Whether that failure comes of this value in memory; see Failure.bad_value. */
Answer judge_blames_value(const Judge *judge, const char *bad_value, const Cancel *cancel);
/* Whether the failure that was taken shows in one of a few further runs. */
bool judge_sees_again(const Judge *judge, const Cancel *cancel);
/* After judge_adopt: the runs that are needed to see the failure which judge_examine found. */
unsigned judge_original_repeats(const Judge *judge);
/* The goal that it was given, with what judge_follow_lead added. */
const Goal *judge_goal(const Judge *judge);

/* Whether judge_examine found nothing because the test is skipped. */
bool judge_found_skip(const Judge *judge);

/* Makes the failure, which judge_examine found in this Program, the one to keep: measures its rate and its
 * time, tries the control, finds what the same-bug guard needs, and completes `failure` with all that.
 * Returns false if it cannot be held on to. */
bool judge_adopt(Judge *judge, const Program *program, const Cancel *cancel, Failure *failure, Error *error);
/* The runs that measure the rate, `jobs` at a time, end at this time of clock_now, and the rate is then that
 * of those so far. */
void judge_measure_until(Judge *judge, double deadline, size_t jobs);
/* From now on a sanitizer that the failure does not rest on gets only seconds, and what it has not checked by
 * then is not claimed. */
void judge_hurry(Judge *judge);
/* After judge_restore: measures the rate again if that was cut short, and updates `failure`. */
bool judge_finish_measuring(Judge *judge, const Program *program, const Cancel *cancel, Failure *failure,
                            Error *error);
/* The lines that ran in a run that failed, as in program/coverage.h; NULL if that is not known. */
const json_t *judge_coverage(const Judge *judge);
/* What judge_adopt learnt, so that a later run can judge candidates without the original project. */
json_t *judge_save(const Judge *judge);
bool judge_restore(Judge *judge, const json_t *saved, Error *error);
/* After judge_restore: gives a stored copy of the failure its traits, which are not stored. */
void judge_restore_traits(const Judge *judge, Failure *failure);

/* After judge_adopt or judge_restore. The candidate need not print the error. Threads may call it at once. */
Verdict judge_candidate(Judge *judge, const Program *candidate, const Cancel *cancel);
/* The same without the further runs under compute-sanitizer, which seldom refuse what the first has accepted.
 */
Verdict judge_glance(Judge *judge, const Program *candidate, const Cancel *cancel);
/* The same, but perhaps in a process that has run others. What it accepts must be judged again. */
Verdict judge_warm_glance(Judge *judge, const Program *candidate, const Cancel *cancel);
/* Whether that is cheaper than judge_candidate. */
bool judge_can_glance(const Judge *judge);
/* Learns from a Program that has the failure whether such a process shows it, and spares later ones that. */
void judge_warm_up(Judge *judge, const Program *program, const Cancel *cancel);
/* Whether the failure leaves a process fit for the next such glance, and needs no other run. */
bool judge_stays_warm(const Judge *judge);
/* How many small candidates the GPUs judge in about the time of one. 0 if only the cores limit that. */
size_t judge_width(const Judge *judge);
/* Whether judge_candidate leaves out what comes after the stage that fails. A candidate that passes may then
 * fail later, which only judge_whole_build tells. */
bool judge_builds_quickly(const Judge *judge);
Verdict judge_whole_build(Judge *judge, const Program *candidate, const Cancel *cancel);
/* For a candidate that judge_candidate has accepted: the whole build, and the invariants that need builds of
 * their own. `original` is the same in every call. Threads may call it at once. */
Verdict judge_audit(Judge *judge, const Program *original, const Program *candidate, const Cancel *cancel);
/* Builds and runs a variant of the original as a candidate is run. If it shows the same error at the same
 * site, in whatever words: its events up to and including the failure's own, or all if that has none, with
 * the files and lines of the original project in their stacks. Else NULL. The caller releases the result.
 * `ran` tells whether it was built and run. The values that lead to one of the `wanted` numbers are told,
 * however many others follow. */
json_t *judge_record(Judge *judge, const Program *instrumented, const Strings *wanted, const Cancel *cancel,
                     bool *ran);
/* Whether kernels execute, and all come to their end. */
bool judge_kernels_end(const Judge *judge);
/* What a variant of the original prints, whether it fails or not; NULL if it does not build or end. The
 * caller frees it. */
char *judge_output(Judge *judge, const Program *variant, const Cancel *cancel);
/* `files` is a whole reproducer, with its repro.sh and no recipe. Runs `sh repro.sh` in an empty folder:
 * it must fail in the same way, print that, and exit non-zero. Lines are not compared: it has no debug flags.
 */
Verdict judge_reproducer(Judge *judge, const Program *files, const Cancel *cancel);
/* The share of `runs` runs in which the program fails in the same way. */
double judge_measure_rate(Judge *judge, const Program *program, unsigned runs, const Cancel *cancel);
/* The control's patch, restated against the candidate, for its reproducer; NULL without one. The caller frees
 * it. */
char *judge_control_patch(const Judge *judge, const Program *candidate);
/* Where that patch is a repair, and results are compared: the lines that it gives. Else NULL. The caller
 * frees them. */
char *judge_repaired_lines(const Judge *judge, const Program *candidate, const Cancel *cancel);
