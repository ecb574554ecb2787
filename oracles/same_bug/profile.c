#include "oracles/same_bug/profile.h"

#include "oracles/evidence/wording.h"

/* These only restate a crash, say nothing of a value, or come from the sanitizer's own allocator. A shift
 * into the sign bit is an idiom of hashes and seeds; where it is the bug, the traced cause holds it. */
static const char incidental_pattern[] =
    "null pointer|misaligned|mismatch|too-big|out-of-memory|^left shift of";

static void findings_free(SanitizerFindings *findings) {
    array_each (finding, &findings->list) {
        free(finding->kind);
        frames_free(&finding->stack);
    }
    array_free(&findings->list);
}

void profile_free(Profile *profile) {
    findings_free(&profile->host);
    findings_free(&profile->device);
    for (Fill fill = 0; fill < FILL_COUNT; fill++) {
        free(profile->filled[fill].difference);
    }
    *profile = (Profile){0};
}

/* One function may hold most of a program. */
static bool is_in_function_of(const Frame *place, const Frames *stack) {
    enum { MOST_LINES_APART = 100 };
    char *function = wording_bare_name(place->function);
    bool is_in = false;
    array_each (frame, stack) {
        char *name = frame->file ? wording_bare_name(frame->function) : NULL;
        is_in |= (name && string_equal(name, function) &&
                  labs((long)frame->line - place->line) <= MOST_LINES_APART) ||
                 (string_equal(frame->file, place->file) && frame->line == place->line);
        free(name);
    }
    free(function);
    return is_in;
}

static bool is_called_by(const SanitizerFinding *finding, const Frame *site) {
    array_each (frame, &finding->stack) {
        if (site && string_equal(frame->file, site->file) && frame->line == site->line) {
            return true;
        }
    }
    return false;
}

/* Undefined arithmetic elsewhere, as in a hash function, is common and mostly harmless. */
static bool is_near_failure(const SanitizerFinding *finding, const Failure *kept) {
    const Frame *place = finding->stack.items;
    bool is_near = is_in_function_of(place, &kept->stack) || is_in_function_of(place, &kept->reported) ||
                   is_called_by(finding, failure_site(kept));
    array_each (precursor, &kept->precursors) {
        is_near = is_near || is_in_function_of(place, &precursor->stack);
    }
    return is_near;
}

const SanitizerFinding *findings_bug(const Failure *kept, const SanitizerFindings *findings) {
    if (findings->are_of_device && kept->phase != PHASE_KERNEL) {
        return NULL;
    }
    array_each (finding, &findings->list) {
        if (kept->operands && finding->stack.count &&
            !pattern_search(incidental_pattern, finding->kind, NULL) &&
            (finding->is_access || is_near_failure(finding, kept))) {
            return finding;
        }
    }
    return NULL;
}

static bool is_same_place(const Program *original, const SanitizerFinding *before, const Program *candidate,
                          const SanitizerFinding *now) {
    if (!before->stack.count || !now->stack.count) {
        return before->stack.count == now->stack.count;
    }
    StatementAnchor anchor = anchor_new(original, before->stack.items);
    bool is_same = anchor_holds_stack(&anchor, candidate, &now->stack);
    anchor_free(&anchor);
    return is_same;
}

char *findings_difference(const Failure *kept, const Program *original, const SanitizerFindings *before,
                          const Program *candidate, const SanitizerFindings *now) {
    const SanitizerFinding *bug = findings_bug(kept, before);
    bool has_bug = false;
    array_each (finding, &now->list) {
        bool is_old = !before->known;
        array_each (old, &before->list) {
            bool is_there =
                old->is_access == finding->is_access && is_same_place(original, old, candidate, finding);
            is_old |= is_there;
            has_bug |= is_there && old == bug && string_equal(old->kind, finding->kind);
        }
        if (!is_old) {
            return string_format("has an error that the original lacks: %s", finding->kind);
        }
    }
    return bug && now->known && !has_bug ? string_format("loses the original's error: %s", bug->kind) : NULL;
}

void findings_claim(const Failure *kept, const char *tools, const SanitizerFindings *before,
                    const SanitizerFindings *now, Strings *claims) {
    const SanitizerFinding *bug = findings_bug(kept, before);
    if (!now->known || now->is_needless) {
        return;
    }
    if (bug) {
        strings_take(claims, string_format("%s find the same error as in the project (%s), and no new one",
                                           tools, bug->kind));
    } else if (before->known || !now->list.count) {
        strings_take(claims, string_format("%s find no error%s", tools,
                                           now->list.count ? " that the project lacks" : ""));
    }
}
