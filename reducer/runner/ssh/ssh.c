/* The master runs a shell that makes the folder, waits for the end of its input, and removes the folder.
 * So the far end is tidied however the connection ends. */
#include "runner/ssh/ssh.h"

#include "base/file.h"
#include "base/pattern.h"
#include "base/shell.h"

#define OPTIONS "-T -x -o ServerAliveInterval=15 -o ClearAllForwardings=yes -o RemoteCommand=none "
/* The socket is named from its folder, since a socket's path must be short. */
#define MASTER_OPTIONS OPTIONS "-S ./control -o ControlMaster=yes -o ControlPersist=no -o ConnectTimeout=20"
#define CLIENT_OPTIONS OPTIONS "-S ./control -o ControlMaster=no -o BatchMode=yes -o ConnectTimeout=5"

#define ANSWERED "cured-answered"

static const ChildOptions may_ask_user = {.terminal = true, .grace = 3};

static const char master_script[] =
    "root=$(mktemp -d \"${TMPDIR:-/tmp}/cured-XXXXXX\") && cd \"$root\" && root=$(pwd -P) && cd || exit; "
    "echo; "
    "echo \"cured-root $(uname -m) $root\"; cat >/dev/null; "
    "rm -rf \"$root\" || { sleep 1; chmod -R u+rwX \"$root\"; rm -rf \"$root\"; }";

/* The user's login shell there need not be a POSIX one, so it is asked only to start sh. */
static Strings words_for(const char *options, const char *host, const char *script) {
    Strings words = strings_split(options, " ");
    array_insert(&words, 0, string_copy("ssh"));
    strings_add(&words, "--");
    strings_add(&words, host);
    Text command = {0};
    text_add(&command, "exec sh -c ");
    shell_quote(&command, script);
    strings_take(&words, text_take(&command));
    return words;
}

static bool explain(Child *child, const char *host, Error *error) {
    char *said = child_last_words(child);
    error_set(error, "cannot reach %s through ssh\n  %s\n  check that `ssh %s true` works", host, said, host);
    free(said);
    return false;
}

bool ssh_open(Ssh *ssh, const char *host, const char *folder, const Cancel *cancel, Error *error) {
    *ssh = (Ssh){.host = string_copy(host), .folder = string_copy(folder)};
    if (!folder_make(folder, error)) {
        return false;
    }
    Strings words = words_for(MASTER_OPTIONS, host, master_script), fields = {0};
    Child *master = child_start(&(Command){.words = &words, .folder = folder}, may_ask_user);
    strings_free(&words);
    /* Login scripts may print anything first. */
    for (char *line; !ssh->master && (line = child_read_line(master, cancel)); free(line)) {
        if (pattern_search("^cured-root (\\S+) (/.+)$", line, &fields)) {
            ssh->processor = string_copy(fields.items[1]);
            ssh->root = string_copy(fields.items[2]);
            ssh->master = master;
        }
    }
    strings_free(&fields);
    return ssh->master || explain(master, host, error);
}

void ssh_close(Ssh *ssh) {
    child_end(ssh->master);
    folder_remove(ssh->folder);
    free(ssh->host);
    free(ssh->folder);
    free(ssh->root);
    free(ssh->processor);
}

Child *ssh_start(const Ssh *ssh, const char *script) {
    Strings words = words_for(CLIENT_OPTIONS, ssh->host, script);
    Child *child =
        child_start(&(Command){.words = &words, .folder = ssh->folder}, (ChildOptions){.grace = 2});
    strings_free(&words);
    return child;
}

Outcome ssh_pipe(const Ssh *ssh, const char *before, const char *script, const char *after,
                 const Cancel *cancel) {
    Strings client = words_for(CLIENT_OPTIONS, ssh->host, script), words = strings_split("sh -c", " ");
    char *joined = shell_join(&client);
    strings_take(&words, string_format("%s%s%s%s%s", before ? before : "", before ? " | " : "", joined,
                                       after ? " | " : "", after ? after : ""));
    Outcome outcome = process_run(
        &(Command){.words = &words, .folder = ssh->folder, .separate_errors = true, .cancel = cancel});
    free(joined);
    strings_free(&words);
    strings_free(&client);
    return outcome;
}

char *ssh_ask(const char *host, const char *script, const Cancel *cancel, Error *error) {
    Strings words = words_for(OPTIONS "-o ConnectTimeout=20", host, "exec sh");
    Child *child = child_start(&(Command){.words = &words}, may_ask_user);
    strings_free(&words);
    char *input = string_format("(\n%s\n) </dev/null; echo " ANSWERED "; exit\n", script);
    Text answer = {0};
    child_write(child, input, strlen(input), cancel);
    while (child_read_more(child, &answer, cancel)) {
    }
    free(input);
    if (!strstr(text_string(&answer), ANSWERED)) {
        text_free(&answer);
        explain(child, host, error);
        return NULL;
    }
    child_end(child);
    return text_take(&answer);
}
