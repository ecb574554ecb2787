/* The commands. Each returns its exit status, and may leave a message in `error`. */
#pragma once

#include "options/exit_status.h"
#include "options/options.h"

int command_reduce(const Options *options, Error *error);
int command_resume(const Options *options, Error *error);
int command_check(const Options *options, Error *error);
int command_verify(const Options *options, Error *error);
int command_nightly(const Options *options, Error *error);
