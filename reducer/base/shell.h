/* The one place where words become shell text, and back. */
#pragma once

#include "base/text.h"

/* Appends the word so that sh reads it back unchanged; plain words get no quotes. */
void shell_quote(Text *out, const char *word);
/* The words, quoted and joined by spaces. The caller frees the result. */
char *shell_join(const Strings *words);
/* The format with each %s replaced by the next word, quoted. The caller frees the result. */
__attribute__((format(printf, 1, 2))) char *shell_format(const char *format, ...);
/* Splits a simple command. Returns false, and no words, if it needs a shell: pipes, lists,
 * redirection, expansion, globs or an open quote. */
bool shell_split(const char *command, Strings *words);
