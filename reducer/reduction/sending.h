/* What of a verified reproducer goes into the archive and the report. */
#pragma once

#include "program/private.h"
#include "reduction/subject.h"
#include "report/report.h"

/* `reproducer` was made from `program`, of which `unreduced` must stay out, as must data that cannot be
 * cut. The caller frees the result. */
Archive sending_choose(const Setup *setup, const Subject *subject, const Program *program,
                       const Program *reproducer, const PrivateItems *unreduced);
/* The closing lines on the archive in `folder`: that it can be sent, or what it lacks; and what it holds. */
void sending_print(const Archive *archive, const char *folder);
