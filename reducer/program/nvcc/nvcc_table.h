/* What is known about each of nvcc's flags. Only nvcc_flags.c reads this. */
#pragma once

#include "program/recipe.h"

/* How a flag takes its value, in the spelling that cured writes. */
typedef enum FlagForm {
    FORM_ALONE,    /* -lineinfo */
    FORM_JOINED,   /* -Ifolder */
    FORM_EQUALS,   /* -arch=sm_90 */
    FORM_SEPARATE, /* -include file */
} FlagForm;

typedef enum FlagEffect {
    EFFECT_KEEP,
    EFFECT_LIST,       /* kept, as one Argument for each item of a comma list */
    EFFECT_ACCUMULATE, /* kept whole; a second one adds to the first rather than replacing it */
    EFFECT_DROP,
    EFFECT_MODE,
    EFFECT_MODE_RELOCATABLE,
    EFFECT_NO_BUILD,
    EFFECT_OUTPUT,
    EFFECT_OUTPUT_FOLDER,
    EFFECT_FORWARD,
    EFFECT_OPTIONS_FILE,
} FlagEffect;

typedef struct NvccFlag {
    const char *name; /* as cured writes it */
    const char *other_name;
    FlagForm form;
    FlagEffect effect;
    ArgumentRole role;
    StepKind mode;
} NvccFlag;

/* The flag that the word spells, or NULL. `value` is set to what follows the name in the word, or NULL. */
const NvccFlag *nvcc_flag_find(const char *word, const char **value);
