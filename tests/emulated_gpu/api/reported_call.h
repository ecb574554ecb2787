/* What the generated entry points do around the model's. The runtime and the driver each define the two
 * functions. */
#pragma once

#include <stdbool.h>

typedef struct ReportedCall {
    const char *name;
    const void *arguments; /* as the members of a structure */
    int status;
    bool is_of_runtime;
    struct ReportedCall *outer;
} ReportedCall;

/* Takes the GPU's lock, tells CUPTI, and waits for the device if the call does. False if the call has failed
 * by that, and has its status. */
bool reported_call_begin(ReportedCall *call);
void reported_call_end(ReportedCall *call);

/* The driver's two, for a runtime. */
typedef struct CallReporter {
    bool (*begin)(ReportedCall *call);
    void (*end)(ReportedCall *call);
} CallReporter;

#define CALL_REPORTER_SYMBOL "emulated_gpu_reporter"

#define REPORT_STATUS(function, all, answer)                         \
    ReportedCall reported = {.name = #function, .arguments = (all)}; \
    if (reported_call_begin(&reported)) {                            \
        reported.status = (int)(answer);                             \
    }                                                                \
    reported_call_end(&reported);                                    \
    return reported.status

#define REPORT_TEXT(function, all, answer)                           \
    ReportedCall reported = {.name = #function, .arguments = (all)}; \
    reported_call_begin(&reported);                                  \
    const char *text = answer;                                       \
    reported_call_end(&reported);                                    \
    return text
