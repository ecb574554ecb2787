/* A project's CMake presets, as far as choosing among them needs. CMake itself expands them. */
#pragma once

#include "base/formats/json.h"

#define PRESETS_USER_FILE "CMakeUserPresets.json"

/* All that the folder's preset files define and include, as one such file. The caller releases it. */
json_t *presets_read(const char *folder);
/* A member that a preset has or inherits, or NULL. `kind` is "testPresets" or its like; `inner`, unless it is
 * NULL, names a member of that member. */
const json_t *presets_member(const json_t *presets, const char *kind, const char *name, const char *member,
                             const char *inner);
/* The configure preset that a build command uses, or NULL. The caller frees it. */
char *presets_used_by(const json_t *presets, const char *command);
/* The test presets of a configure preset, which may be NULL: its namesake first, then "default". */
Strings presets_for_testing(const json_t *presets, const char *configure);
