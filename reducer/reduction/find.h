/* From what the user typed to the command that fails. */
#pragma once

#include "reduction/subject.h"

/* Captures, finds the failing command and examines it. With FOUND_GOAL and FOUND_OTHER the Subject has the
 * failure; with the other findings `why` explains. */
Finding find_failure(Setup *setup, Subject *subject, Error *why);
