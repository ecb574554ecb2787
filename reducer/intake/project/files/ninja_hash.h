/* The hash by which Ninja's log knows a command. Ninja has no tool that prints it. */
#pragma once

#include <stdint.h>

/* For that version of the log. A wrong answer only makes Ninja run the command again. */
uint64_t ninja_hash(long version, const char *command);
