/* The user's repository, which is only read: old commits are checked out in clones that borrow its objects.
 */
#pragma once

#include "base/cancel.h"
#include "nightly/night.h"

typedef struct Repository {
    char *root;
    char *inner; /* the way from the root to the project; "" if it is the root */
    char *head;
    bool dirty;   /* files are changed or untracked */
    bool shallow; /* the oldest commits are cut off */
    const Cancel *cancel;
    const Strings *fetching; /* only for a clone of cured's: the variables with which git may fetch into it */
} Repository;

/* False, with the reason, if the project, which is absolute, is not under git. What lies in the `own` folders
 * does not make it dirty. Free it in either case. */
bool git_open(Repository *repository, const char *project, const Strings *own, const Cancel *cancel,
              Error *why);
void git_free(Repository *repository);

/* The commit and its first parents, the newest first. */
Strings git_first_parents(const Repository *repository, const char *commit, size_t most);
bool git_is_ancestor(const Repository *repository, const char *ancestor, const char *commit);
/* `bad` and those of its ancestors that are no ancestors of the good commits; the newest first, or with
 * `halving` first those that split the rest most evenly. */
Strings git_between(const Repository *repository, const char *bad, const Strings *good, bool halving);
Commit git_describe(const Repository *repository, const char *commit, Arena *arena);
/* Into a new or empty folder, with the submodules that the user's work tree has. What a partial clone
 * lacks is fetched from its remote, into that folder. */
bool git_check_out(const Repository *repository, const char *commit, const char *folder, Error *error);
