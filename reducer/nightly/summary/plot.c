#include "nightly/summary/plot.h"

#include <math.h>

enum { WIDTH = 440, HEIGHT = 190, LEFT = 48, RIGHT = WIDTH - 16, TOP = 18, BOTTOM = HEIGHT - 38 };
enum { MOST_TICKS = 6, MOST_DOTS = 60 };

typedef struct Axes {
    double left, right;
    int lowest, highest; /* powers of ten */
} Axes;

static double across(const Axes *axes, double x) {
    return LEFT + (x - axes->left) / (axes->right - axes->left) * (RIGHT - LEFT);
}

static double up(const Axes *axes, double size) {
    return BOTTOM - (log10(size) - axes->lowest) / (axes->highest - axes->lowest) * (BOTTOM - TOP);
}

static Axes fit(const Series *series, size_t count, double left, double right) {
    double smallest = INFINITY, largest = 1;
    for (size_t i = 0; i < count; i++) {
        array_each (point, &series[i].points) {
            smallest = point->y > 0 ? fmin(smallest, point->y) : smallest;
            largest = fmax(largest, point->y);
        }
    }
    return (Axes){left, fmax(right, left + 1), (int)floor(log10(fmin(smallest, largest))),
                  (int)floor(log10(largest)) + 1};
}

/* 1, 2, 5, 10, 20... */
static long tick_step(double span) {
    static const long leading[] = {1, 2, 5};
    long step = 1;
    for (size_t i = 1, scale = 1; span / (double)step > MOST_TICKS; i++) {
        scale *= i % COUNT_OF(leading) ? 1 : 10;
        step = leading[i % COUNT_OF(leading)] * (long)scale;
    }
    return step;
}

static void add_axes(Text *out, const Axes *axes, const char *unit) {
    static const char *const suffixes[] = {"", "k", "M", "G"};
    for (int power = axes->lowest; power <= axes->highest; power++) {
        double y = up(axes, pow(10, power));
        size_t thousands = (size_t)power / 3 < COUNT_OF(suffixes) ? (size_t)power / 3 : 0;
        text_format(out,
                    "<path class=\"grid\" d=\"M%d %.1fH%d\"/><text x=\"%d\" y=\"%.1f\" "
                    "text-anchor=\"end\">%g%s</text>",
                    LEFT, y, RIGHT, LEFT - 8, y + 4, pow(10, power - 3 * (int)thousands),
                    suffixes[thousands]);
    }
    long step = tick_step(axes->right - axes->left);
    for (long tick = (long)ceil(axes->left / (double)step) * step; (double)tick <= axes->right;
         tick += step) {
        double x = across(axes, (double)tick);
        text_format(out,
                    "<path class=\"grid\" d=\"M%.1f %dv4\"/><text x=\"%.1f\" y=\"%d\" "
                    "text-anchor=\"middle\">%ld</text>",
                    x, BOTTOM, x, BOTTOM + 17, tick);
    }
    text_format(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%s</text>", (LEFT + RIGHT) / 2,
                HEIGHT - 4, unit);
    text_format(out, "<text transform=\"translate(10 %d) rotate(-90)\" text-anchor=\"middle\">tokens</text>",
                (TOP + BOTTOM) / 2);
}

/* The first size and the last, in figures. */
static void add_labels(Text *out, const Axes *axes, const Points *points, bool below) {
    const Point *ends[2] = {0};
    array_each (point, points) {
        ends[ends[0] != NULL] = point->y > 0 ? point : ends[ends[0] != NULL];
    }
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        if (ends[i] && (i == 0 || ends[1]->y != ends[0]->y)) {
            text_format(out, "<text class=\"value\" x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%.0f</text>",
                        across(axes, ends[i]->x), up(axes, ends[i]->y) + (below ? 15 : -7),
                        i ? "end" : "start", ends[i]->y);
        }
    }
}

static void add_series(Text *out, const Axes *axes, const Series *series, bool labels_below) {
    text_format(out, "<g class=\"%s\"><path class=\"line\" d=\"", series->name);
    bool joined = false;
    array_each (point, &series->points) {
        if (point->y > 0) {
            text_format(out, joined ? "H%.1fV%.1f" : "M%.1f %.1f", across(axes, point->x),
                        up(axes, point->y));
        }
        joined = point->y > 0;
    }
    text_add(out, "\"/>");
    array_each (point, &series->points) {
        if (point->y > 0 && (series->points.count <= MOST_DOTS || point == array_last(&series->points))) {
            text_format(out,
                        "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\"><title>%s: %.0f tokens</title></circle>",
                        across(axes, point->x), up(axes, point->y), series->name, point->y);
        }
    }
    add_labels(out, axes, &series->points, labels_below);
    text_add(out, "</g>");
}

void plot_sizes(Text *out, const Series *series, size_t count, double left, double right, const char *unit) {
    Axes axes = fit(series, count, left, right);
    text_format(out, "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"size in tokens, by %s\">", WIDTH,
                HEIGHT, unit);
    add_axes(out, &axes, unit);
    for (size_t i = 0; i < count; i++) {
        add_series(out, &axes, &series[i], i > 0);
    }
    text_add(out, "</svg>");
}
