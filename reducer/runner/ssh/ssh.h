/* One shared connection through the system's OpenSSH, under the user's own configuration and host-key checks,
 * and a private folder at its far end that lasts as long as it does. */
#pragma once

#include "base/process/process.h"

typedef struct Ssh {
    char *host;
    char *folder;    /* here; holds the control socket */
    char *root;      /* there */
    char *processor; /* there, as `uname -m` says */
    Child *master;
} Ssh;

/* ssh may ask the user for a password. Close it even if this fails. */
bool ssh_open(Ssh *ssh, const char *host, const char *folder, const Cancel *cancel, Error *error);
void ssh_close(Ssh *ssh);

/* Threads may use these at once. `script` is for the far end's sh. */
Child *ssh_start(const Ssh *ssh, const char *script);
/* `before` and `after` are shell commands for this end, piped to and from the script; either may be NULL. */
Outcome ssh_pipe(const Ssh *ssh, const char *before, const char *script, const char *after,
                 const Cancel *cancel);

/* What a script prints there, by a connection of its own. The caller frees it; NULL on failure. */
char *ssh_ask(const char *host, const char *script, const Cancel *cancel, Error *error);
