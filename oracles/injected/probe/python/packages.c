#include "packages.h"

#include "../../facts/bytes.h"

#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>

typedef struct PackageSearch {
    const char *pattern;
    glob_t *found;
    char *last; /* the folder of the last module, since hundreds share one */
} PackageSearch;

/* The folder is taken literally. */
static void add_below(const PackageSearch *search, Bytes folder, const char *between) {
    char *pattern =
        folder.size ? malloc(2 * folder.size + strlen(between) + strlen(search->pattern) + 2) : NULL;
    if (!pattern) {
        return;
    }
    char *end = pattern;
    for (size_t at = 0; at < folder.size; at++) {
        if (strchr("*?[]{},\\", folder.data[at])) {
            *end++ = '\\';
        }
        *end++ = folder.data[at];
    }
    sprintf(end, "%s/%s", between, search->pattern);
    glob(pattern, GLOB_BRACE | (search->found->gl_pathc ? GLOB_APPEND : 0), NULL, search->found);
    free(pattern);
}

static int add_of_module(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    PackageSearch *search = context;
    const char *mark = strstr(module->dlpi_name, "-packages/");
    Bytes folder = {module->dlpi_name, mark ? (size_t)(mark - module->dlpi_name) + strlen("-packages") : 0};
    if (mark && !(search->last && bytes_equal(folder, search->last))) {
        free(search->last);
        search->last = strndup(folder.data, folder.size);
        add_below(search, folder, "");
    }
    return 0;
}

static void add_of_prefix(const PackageSearch *search, Bytes prefix) {
    add_below(search, prefix, "/{lib,lib64,local/lib}/python3*/{site,dist}-packages");
}

static void add_of_program(const PackageSearch *search, const char *program) {
    const char *name = program ? strrchr(program, '/') : NULL;
    char *prefix = NULL;
    if (name && asprintf(&prefix, "%.*s/..", (int)(name - program), program) >= 0) {
        add_of_prefix(search, bytes_of(prefix));
        free(prefix);
    }
}

static Bytes variable(const char *name) {
    const char *value = getenv(name);
    return bytes_of(value ? value : "");
}

/* A virtual environment's interpreter is a link, so only the path that it was started by tells of it. */
void packages_find(const char *pattern, glob_t *found) {
    PackageSearch search = {pattern, found, NULL};
    dl_iterate_phdr(add_of_module, &search);
    free(search.last);
    for (Bytes rest = variable("PYTHONPATH"); rest.size > 0;) {
        Bytes folder = bytes_until(rest, ':');
        add_below(&search, folder, "");
        rest = bytes_from(rest, folder.size + 1);
    }
    add_of_program(&search, program_invocation_name);
    add_of_program(&search, (const char *)getauxval(AT_EXECFN));
    add_of_prefix(&search, variable("VIRTUAL_ENV"));
    add_of_prefix(&search, variable("PYTHONUSERBASE"));
    add_below(&search, variable("HOME"), "/.local/lib/python3*/site-packages");
    char *executable = realpath("/proc/self/exe", NULL);
    add_of_program(&search, executable);
    free(executable);
}
