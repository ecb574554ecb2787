/* The two folders of a night, each locked against other nights until it is closed or cured dies.
 *
 *     STATE/history.sqlite
 *     STATE/reproducers/ID/    a bug's reduction, as `cured -o` writes it
 *     OUT/bugs/ID/             a copy, without the hidden folder and what the archive lacks
 *     OUT/summary.json, summary.md, junit.xml, index.html
 */
#pragma once

#include "nightly/night.h"

typedef struct Folders Folders;

/* Makes them. NULL if either holds something else, or another night has it. */
Folders *folders_open(const char *state, const char *output, Error *error);
void folders_close(Folders *folders);

/* These paths live as long as the Folders. */
const char *folders_history(Folders *folders);
const char *folders_reduction(Folders *folders, const Bug *bug);

/* Reads the bug's reproducer as the state folder has it now, and notes its size in tonight's record. */
void folders_load_reproducer(Folders *folders, const Night *night, Bug *bug);
/* Replaces what an earlier night left in the output folder; summary.json last. */
bool folders_publish(Folders *folders, const Night *night, Error *error);
