/* What --anonymize lets a night publish. It is built from the facts that are known to hold no name, so
 * whatever is added to a Night stays out until it is added here. The history keeps the real names. */
#pragma once

#include "base/formats/json.h"

#include "nightly/night.h"

/* The Night with numbers for its tests, and without the project's names, commands and messages. It borrows
 * from `night`. The caller frees it with night_free. */
Night anonymous_night(const Night *night);
/* Takes what tells of the original project out of a reduction's result.json. */
void anonymous_result(json_t *result);
