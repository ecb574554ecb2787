/* A Reference as the resumable state and a reproducer's folder hold it. */
#pragma once

#include "oracles/evidence/reference.h"

json_t *reference_to_json(const Reference *reference);
bool reference_from_json(const json_t *json, Reference *reference, Error *error);
