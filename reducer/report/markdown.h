/* Markdown in which users' text stays text, on GitHub and on Discourse forums alike. */
#pragma once

#include "base/text.h"

/* An inline code span, on one line. */
void markdown_code(Text *out, const char *code);
/* Running text, on one line. Code spans stay, and a word that Markdown could misread becomes one. */
void markdown_prose(Text *out, const char *prose);
/* A fenced block, which no run of backticks within it can end, and an empty line. */
void markdown_block(Text *out, const char *language, const char *code);
