/* The inside of an Analyzer and an Analysis, for the files of this folder. */
#pragma once

#include <pthread.h>

#include "analysis/analysis.h"
#include "analysis/clang/parse_limits.h"
#include "analysis/clang/parser.h"
#include "analysis/link/link.h"
#include "analysis/text/regions.h"
#include "base/map.h"

struct Analyzer {
    Workers *workers;
    Parser *parser; /* NULL without libclang */
    ParseLimits *limits;
    Error warning;
    Listener listener;
    size_t jobs;
    atomic_size_t gates; /* candidates that are being checked */
    bool minds_uploads;
    const Cancel *_Atomic cancel;
    atomic_size_t watches; /* what was found under a raised Cancel holds only until the next is watched */
    Stats *stats;
};

typedef Array(Unit) Units;
typedef Array(const Unit *) UnitList;

struct Analysis {
    Analyzer *analyzer;
    const Program *program;
    const Analysis *base;     /* for a candidate at the gate, what it is compared with; else NULL */
    atomic_bool lost_a_parse; /* of a candidate: libclang crashed, or passed a limit */
    Recipe assumed;           /* for a Program without steps: how its units are probably compiled */
    Units units;              /* each with a step, real or assumed; `understood` is not set */
    pthread_mutex_t lock;     /* of `graphs` */
    Map graphs;               /* by the indexes of their units */
    pthread_mutex_t guard_lock;
    const Failure *guarded_for;
    size_t guarded_in_watch;
    Regions guarded;
};

bool unit_views_differ(const Unit *unit);
/* The host's view, and the device's where it can differ. The caller frees the result. */
Parses analysis_parse_unit(Analysis *analysis, const Unit *unit);
