/* Keeps what belongs to the user and their machine out of the files that they send. */
#pragma once

#include "report/report.h"

/* A folder that must not be named, and what stands for it. */
typedef struct PrivateFolder {
    char *path;
    const char *stand_in;
} PrivateFolder;

typedef struct Privacy {
    Array(PrivateFolder) folders; /* the longest first */
    Strings words;                /* the user's and the host's names; if anonymized, the project's too */
    const Program *files;         /* what is sent anyway; borrowed, and may be NULL */
} Privacy;

#define PRIVACY_HOME "<home>"
#define PRIVACY_PROJECT "<project>"

/* The home folder without a last slash, or NULL if there is none to speak of. The caller frees it. */
char *privacy_home(void);

/* Knows the home folder and these two, which may be NULL. */
Privacy privacy_of_folders(const char *project, const char *scratch);
/* Knows names too, except those that the reproducer spells: hiding these would only garble the report. */
Privacy privacy_of_result(const Result *result);
void privacy_free(Privacy *privacy);

/* The private folder whose path starts at `text[at]`, or NULL. */
const PrivateFolder *privacy_folder_at(const Privacy *privacy, const char *text, size_t at);
/* Replaces the folders by their stand-ins. The caller frees the result. */
char *privacy_hide_folders(const Privacy *privacy, const char *text);
/* For text that people read: the reproducer's files become relative, and folders and words are hidden.
 * The result is UTF-8 without terminal escapes; the caller frees it. */
char *privacy_clean(const Privacy *privacy, const char *text);
