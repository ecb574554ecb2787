/* What --error may call a single signal. */
#pragma once

/* "SIGSEGV" for that name, "segv" or "segfault", in any case; NULL for what names no signal of a crash. */
const char *signal_for_spelling(const char *spelling);
