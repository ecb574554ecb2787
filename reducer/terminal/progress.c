#include "terminal/progress.h"

#include <math.h>

/* The candidates that remain grow about as the root of the tokens that do. Past some size, what goes next
 * goes in large pieces. The factors are estimates, not fitted to measurements. */
static const double most_tokens = 4000;
static const struct {
    const char *words;
    double candidates; /* for each root of a token; 0 where nothing can be said */
} activities[] = {
    [ACTIVITY_FIRST_CUTS] = {"making the first cuts", 0},
    [ACTIVITY_REMOVING] = {"removing code", 6},
    [ACTIVITY_SIMPLIFYING] = {"simplifying", 4},
    [ACTIVITY_LAYING_OUT] = {"laying out the code", 1.5},
    [ACTIVITY_CONFIRMING] = {"trying the last cuts", 1.5},
    [ACTIVITY_FINISHING] = {"checking the reproducer", 0},
};

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

char *size_words(Size size) {
    return string_format("%zu file%s, %zu line%s, %zu token%s", size.files, plural(size.files), size.lines,
                         plural(size.lines), size.tokens, plural(size.tokens));
}

/* Candidates get cheaper as the Program shrinks, so the older ones count less and less. */
static void keep_pace(Pace *pace, const Progress *progress, double now) {
    enum { RECENT = 16 };
    size_t built = progress->counts.built;
    if (pace->since == 0) {
        *pace = (Pace){.since = now, .built = built, .last_gain = built};
    }
    if (built > pace->built) {
        pace->seconds = (now - pace->since) / (double)(built - pace->built);
    }
    if (built > pace->built + RECENT) {
        pace->built = built - RECENT;
        pace->since = now - RECENT * pace->seconds;
    }
    pace->last_gain = progress->improved ? built : pace->last_gain;
}

static void add_time_to_go(Text *text, double seconds) {
    if (seconds < 60) {
        text_add(text, ", under a minute to go");
    } else if (seconds < 90 * 60) {
        text_format(text, ", about %.0f min to go", seconds < 600 ? seconds / 60 : 5 * round(seconds / 300));
    } else {
        text_format(text, ", about %.0f h to go", seconds / 3600);
    }
}

char *progress_words(Pace *pace, const Progress *progress, double now, double deadline) {
    keep_pace(pace, progress, now);
    Size size = progress->size;
    Text text = {0};
    text_format(&text, "%s: %zu line%s", activities[progress->activity].words, size.lines,
                plural(size.lines));
    double expected =
        activities[progress->activity].candidates * sqrt(fmin((double)size.tokens, most_tokens));
    if (expected > 0 && pace->seconds > 0) {
        double left =
            fmax(expected - (double)(progress->counts.built - pace->last_gain), expected / 4) * pace->seconds;
        add_time_to_go(&text, deadline > 0 ? fmin(left, deadline - now) : left);
    }
    if (pace->seconds > 0) {
        text_format(&text, "; %.1f s a candidate", pace->seconds);
    }
    text_format(&text, "; %zu built, %zu kept; %zu token%s in %zu file%s", progress->counts.built,
                progress->counts.accepted, size.tokens, plural(size.tokens), size.files, plural(size.files));
    return text_take(&text);
}
