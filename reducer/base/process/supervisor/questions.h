/* The supervisor's side of preload.h. */
#pragma once

#include "preload.h"

/* Returns the socket on which questions arrive, or -1 with errno set. */
int questions_listen(Preload *preload);
/* Has all that this process starts load the library. Sets errno on failure. */
bool questions_start(const Preload *preload);
/* Returns the connection on which the asker waits, or -1 if it has gone. */
int questions_next(int listener, WriteQuestion *question);
/* Closes the connection. `refusal` is 0 or an errno value. */
void questions_answer(int connection, int refusal);

/* Whether the file is a program that no library can be preloaded into. */
bool program_is_static(const char *path);
