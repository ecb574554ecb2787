/* The text that a failing call was given, and what the compiler or linker behind the call said of it. */
#pragma once

#include "program/failure.h"

/* Among a Failure's payload_options, this starts an argument of nvrtcAddNameExpression. */
#define NAME_EXPRESSION_OPTION "--name-expression="

/* Fills the Failure's payload from the event's PTX. A linker's inputs after the first become its files. */
void payload_take_ptx(const json_t *event, Failure *failure);
/* The first error in the event's log, and the same as a fingerprint's reason; NULL if there is none.
 * The caller frees the result. */
char *payload_complaint(const json_t *event);
char *payload_reason(const json_t *event);
