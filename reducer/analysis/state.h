/* The inside of an Analyzer and an Analysis, for the files of this folder. */
#pragma once

#include <pthread.h>

#include "analysis/link.h"
#include "analysis/parser.h"
#include "analysis/regions.h"
#include "base/map.h"

struct Analyzer {
    Parser *parser; /* NULL without libclang */
    Error warning;
    size_t jobs;
    Limits limits;
    const Cancel *cancel;
    Stats *stats;
};

typedef Array(Unit) Units;
typedef Array(const Unit *) UnitList;

struct Analysis {
    Analyzer *analyzer;
    const Program *program;
    Recipe assumed;       /* for a Program without steps: how its units are probably compiled */
    Units units;          /* each with a step, real or assumed; `understood` is not set */
    pthread_mutex_t lock; /* of `graphs` */
    Map graphs;           /* by the indexes of their units */
    pthread_mutex_t guard_lock;
    const Failure *guarded_for;
    Regions guarded;
};

/* The host's view, and the device's where it can differ. The caller frees the result. */
Parses analysis_parse_unit(Analysis *analysis, const Unit *unit);
