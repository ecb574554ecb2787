/* Tells on the standard error what a program needs and the emulated GPU lacks, once for each text. */
#pragma once

__attribute__((format(printf, 1, 2))) void gap_tell(const char *format, ...);
