/* What --error may call a single signal. */
#pragma once

/* "SIGSEGV" for that name, "segv" or "segfault", in any case; NULL for what names no fatal signal. */
const char *signal_for_spelling(const char *spelling);
