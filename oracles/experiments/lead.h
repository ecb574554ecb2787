/* A Lead is what experiments have found to reduce a wrong result by: a tool's finding in its place, or a
 * control. A zeroed one is none. */
#pragma once

#include "oracles/evidence/oracle.h"

typedef struct Lead {
    const Oracle *tool;
    Frame fault; /* of that tool's finding; it is not stored */
    Control control;
} Lead;

bool lead_exists(const Lead *lead);
/* The user's goal with the Lead in it. It borrows from both. */
Goal lead_goal(const Lead *lead, const Goal *goal);
json_t *lead_to_json(const Lead *lead);
/* NULL gives none. */
Lead lead_from_json(const json_t *json);
/* Leaves it zeroed. */
void lead_free(Lead *lead);
