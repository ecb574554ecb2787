/* A remote machine that is ready to run candidates: it has cured's parts, and a store of the files that
 * it was sent, named by their content. Threads share it. */
#pragma once

#include "base/map.h"
#include "runner/scratch.h"
#include "runner/ssh/ssh.h"

typedef struct Board {
    Ssh ssh;
    char *parts; /* there */
    bool has_probe, has_supervisor,
        is_foreign; /* foreign: its processor is of another kind than this machine's */
    pthread_mutex_t mutex;
    Map stored;
    size_t stored_bytes, shipments;
    _Atomic size_t references;
} Board;

/* The caller releases the result. */
Board *board_connect(Scratch *scratch, const Cancel *cancel, Error *error);
void board_release(Board *board);

/* Sends those of the candidate's files that the board lacks, and appends the commands that put them below
 * `folder` there. `placed` maps paths to what an earlier call placed; the caller frees it and its values. */
bool board_send(Board *board, const CandidateFolder *candidate, const char *folder, Map *placed, Text *script,
                Error *error);
