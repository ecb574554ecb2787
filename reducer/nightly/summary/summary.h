/* A settled Night for scripts, for people and for CI. Users' text stays text in each form, whatever its
 * bytes. Every `char *` that is returned belongs to the caller. */
#pragma once

#include "nightly/night.h"

/* The folder beside the summaries that has a folder for each bug. */
#define SUMMARY_BUGS "bugs"

char *summary_json(const Night *night);
char *summary_markdown(const Night *night);
char *summary_markdown_of_bug(const Night *night, const Bug *bug);
char *summary_junit(const Night *night);
/* HTML that loads nothing and has no script. */
char *summary_page(const Night *night);
/* For the terminal. */
char *summary_plain(const Night *night);
