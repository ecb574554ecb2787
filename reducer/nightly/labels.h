/* A night's summaries are published, and a command's arguments and variables may be secrets. The history
 * knows a test by its name; the summaries show its label. All results live in the Night's arena. */
#pragma once

#include "nightly/night.h"

/* The command with WITHHELD for each word but its program, long options, short numbers, the files that are in
 * `folder`, and the words of the Program's code. The Program may be NULL. */
const char *labels_command(Night *night, const char *command, const char *folder, const Program *program);
/* Labels a test that has no name but its command, with what labels_command made of that. */
void labels_add(Night *night, const char *command, const char *label);
/* Labels the tests of earlier nights that did not run tonight, where their names may be commands. */
void labels_add_earlier(Night *night, const char *folder);
/* A message without the values of NAME=value, nor the words that labels_command has withheld. */
const char *labels_message(Night *night, const char *message);
