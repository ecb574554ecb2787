/* Which private items are cut to what the failure needs. The record, `reduced`, goes by content, so it holds
 * for any Program that the search backs up to. */
#pragma once

#include "base/map.h"
#include "program/private.h"

/* Those of the Program's items that have these names; with NULL for `names`, all. */
void private_record_add(Map *reduced, const Program *program, const Map *names);
/* The caller frees them. */
PrivateItems private_record_unreduced(const Map *reduced, const Program *program);
bool private_record_is_done(const Map *reduced, const Program *program);
