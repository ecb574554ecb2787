/* Sees which files of a candidate's folder are opened, by whatever process and in whatever way. */
#pragma once

#include "program/observation.h"

typedef struct Watch Watch;

/* NULL if the request does not ask for it. */
Watch *watch_start(const Request *request, const char *folder);
/* Adds what it saw to the request's `opened`, and deletes the Watch, which may be NULL. */
void watch_finish(Watch *watch);
