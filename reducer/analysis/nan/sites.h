/* The expressions of device code in which a NaN can first show: what a statement computes, and what it reads
 * from memory. A build that watches them tells in which order they gave one. */
#pragma once

#include "analysis/graph/graph.h"

typedef Array(size_t) SiteNumbers;

/* With `in_templates`, also those whose type depends on a template's parameter. The caller frees the array.
 */
Codes nan_sites_find(const DeclGraph *graph, bool in_templates);
/* Whether it only reads a value that was made elsewhere. */
bool nan_site_is_input(const Code *site);

/* The Program that watches them. The sites that are `healed` give 1 in place of a NaN. The caller releases
 * it.
 */
const Program *nan_sites_watch(const Program *program, const Codes *sites, const SiteNumbers *healed);
/* Those that gave a NaN in the run with this output, the earliest first. The caller frees the array. */
SiteNumbers nan_sites_read(const char *output, const Codes *sites);
