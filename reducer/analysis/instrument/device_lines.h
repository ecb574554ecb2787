/* Which lines of device code run. A build whose functions, branches and loops each tell once that they were
 * entered shows that, where the kernels come to an end. */
#pragma once

#include "analysis/graph/graph.h"
#include "base/formats/json.h"

/* Whether nothing but the device can run the function. */
bool device_lines_cover(const Decl *function);
/* The bodies and branches of such functions, each before those inside it. The caller frees the array. */
Codes device_lines_find_sites(const DeclGraph *graph);
/* NULL if it cannot be written; else the caller releases it. */
const Program *device_lines_watch(const Program *program, const Codes *sites);
/* As in program/coverage.h; NULL if no site has told. The caller releases it. */
json_t *device_lines_read(const char *output, const Codes *sites);
