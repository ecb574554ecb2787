#include "search/private/code.h"

#include "base/clock.h"
#include "program/private_strings.h"
#include "program/private_values.h"
#include "program/variables.h"
#include "search/private/record.h"
#include "search/strategies.h"

/* Of each data file, and of all. The names that code looks for mostly stand at the start. */
enum { SAMPLED_BYTES = 1 << 16, ALL_SAMPLED_BYTES = 1 << 22 };

/* The spelling of what the run is given and is judged by. A string that has such a word is most likely
 * compared with it, so it is not blanked. */
typedef struct RunSpelling {
    Map sent, withheld;
} RunSpelling;

static void add_text(Map *spelling, const char *text) {
    spelling_add(spelling, text ? text : "", text ? strlen(text) : 0);
}

static void add_inputs(Map *spelling, const Program *program) {
    size_t left = ALL_SAMPLED_BYTES;
    array_each (source, &program->sources) {
        size_t size = (*source)->size < SAMPLED_BYTES ? (*source)->size : SAMPLED_BYTES;
        if ((*source)->kind == SOURCE_DATA && (*source)->text && size <= left) {
            spelling_add(spelling, (*source)->text, size);
            left -= size;
        }
    }
    array_each (step, &program->recipe.steps) {
        array_each (argument, &step->arguments) {
            add_text(spelling, private_define_value(argument));
        }
    }
    add_text(spelling, program->recipe.run);
}

/* The caller frees them. */
static PrivateItems unsent_items(const Search *search, const Program *program) {
    PrivateItems items = private_record_unreduced(&search->reduced, program), all = private_items(program);
    array_each (item, &all) {
        if (item->file && private_is_uncut(item->file, search->options.failure)) {
            array_push(&items, {item->kind, string_copy(item->name), item->content, item->file});
        }
    }
    private_items_free(&all);
    return items;
}

static RunSpelling given_to(const Search *search, const Program *program) {
    RunSpelling given = {0};
    PrivateItems unsent = unsent_items(search, program);
    const Program *rest = private_withhold(program, &unsent);
    add_inputs(&given.sent, rest);
    add_text(&given.sent, search->options.match);
    const Failure *failure = search->options.failure;
    add_text(&given.sent, string_equal(failure->oracle, "wrong-result") ? failure->reason : NULL);
    const TestRules *rules = &failure->rules;
    array_each (pattern, &rules->pass_patterns) {
        add_text(&given.sent, *pattern);
    }
    array_each (pattern, &rules->fail_patterns) {
        add_text(&given.sent, *pattern);
    }
    add_inputs(&given.withheld, program);
    Strings variables = variables_private(program);
    array_each (variable, &variables) {
        add_text(&given.withheld, variable_value(*variable));
    }
    strings_free(&variables);
    program_release(rest);
    private_items_free(&unsent);
    return given;
}

static const char *name_of(const Choice *choice) {
    return choice->proposal->subject ? choice->proposal->subject : choice->proposal->edits.items[0].path;
}

/* What may be a secret; with `to_blank`, only what is worth a try. Only keys count where anonymizing has
 * tried each string, or cured wrote the code. */
static Offer offer_secrets(Search *search, Base *base, const Blanking *blanking, bool to_blank) {
    Offer offer = {.base = base};
    bool was_presenting = search->presenting;
    search->presenting = true;
    for (const PassEntry *entry = search->options.passes; entry->pass; entry++) {
        if (entry->stage == STAGE_BLANK) {
            offer_add(search, &offer, entry->pass, true);
        }
    }
    search->presenting = was_presenting;
    RunSpelling given = offer.choices.count ? given_to(search, base->program) : (RunSpelling){0};
    bool only_keys = search->options.anonymize || search->options.code_is_fixed;
    size_t count = 0;
    array_each (choice, &offer.choices) {
        const char *word = choice->proposal->subject;
        bool is_key = word && private_looks_like_key(word);
        bool is_harmless = word && !is_key && (only_keys || spelling_has(&given.sent, word));
        bool is_left = map_has(&blanking->left, name_of(choice)) ||
                       (word && !is_key && spelling_has(&given.withheld, word));
        if (!is_harmless && !(to_blank && is_left)) {
            offer.choices.items[count++] = *choice;
        }
    }
    offer.choices.count = count;
    map_free(&given.sent, NULL);
    map_free(&given.withheld, NULL);
    return offer;
}

const Program *private_code_blank(Search *search, const Blanking *blanking, const Program *program) {
    Base base = base_new(search, program);
    Offer offer = offer_secrets(search, &base, blanking, true);
    Edits edits = {0};
    array_each (choice, &offer.choices) {
        array_each (edit, &choice->proposal->edits) {
            array_push(&edits, *edit);
        }
    }
    const Program *blanked = program_apply(program, edits.items, edits.count);
    array_free(&edits);
    offer_free(&offer);
    base_free(&base);
    return blanked ? blanked : program_retain(program);
}

/* The likeliest to go come first. */
typedef enum SecretKind { SECRET_COMMENTS, SECRET_KEY, SECRET_WORD } SecretKind;

static SecretKind kind_of(const Choice *choice) {
    const char *word = choice->proposal->subject;
    return !word ? SECRET_COMMENTS : private_looks_like_key(word) ? SECRET_KEY : SECRET_WORD;
}

static void bisect(Search *search, Blanking *blanking, SecretKind kind) {
    Offer offer = offer_secrets(search, &search->best, blanking, true);
    size_t count = 0;
    array_each (choice, &offer.choices) {
        if (kind_of(choice) == kind) {
            offer.choices.items[count++] = *choice;
        }
    }
    offer.choices.count = count;
    const Program *program = strategy_combine(search, &offer, CHECK_LEVEL_FULL, COMBINE_AT_ONCE);
    array_each (choice, &offer.choices) {
        if (map_has(&search->refused, choice->key.text)) {
            map_put(&blanking->needed, name_of(choice), NULL);
        }
    }
    offer_free(&offer);
    if (program) {
        search_start_from(search, program);
        program_release(program);
    }
}

/* Comments hardly ever matter, so those that there was no time to try go all the same. */
static bool leave_the_rest(Search *search, Blanking *blanking) {
    Offer offer = offer_secrets(search, &search->best, blanking, true);
    bool has_any = offer.choices.count > 0;
    array_each (choice, &offer.choices) {
        if (kind_of(choice) != SECRET_COMMENTS || map_has(&blanking->needed, name_of(choice))) {
            map_put(&blanking->left, name_of(choice), NULL);
        }
    }
    offer_free(&offer);
    return has_any;
}

bool private_code_bisect(Search *search, Blanking *blanking, double seconds) {
    const Cancel *whole = search->cancel;
    const size_t before = search->history.count;
    Cancel limited = {.parent = whole, .deadline = seconds ? clock_now() + seconds : 0};
    search_watch(search, &limited);
    search->presenting = true;
    for (SecretKind kind = SECRET_COMMENTS; kind <= SECRET_WORD; kind++) {
        bisect(search, blanking, kind);
    }
    search->presenting = false;
    search_watch(search, whole);
    error_free(&search->trouble); /* what could not be tried is left */
    return leave_the_rest(search, blanking) || search->history.count > before;
}

void private_code_withhold(Search *search, const Blanking *blanking, PrivateItems *withheld) {
    Offer offer = offer_secrets(search, &search->best, blanking, false);
    Map paths = {0}, told = {0};
    add_text(&told, search->options.failure->message);
    array_each (choice, &offer.choices) {
        bool is_the_message = kind_of(choice) == SECRET_WORD && map_has(&blanking->needed, name_of(choice)) &&
                              spelling_has(&told, name_of(choice));
        if (!is_the_message) {
            array_each (edit, &choice->proposal->edits) {
                map_put(&paths, edit->path, NULL);
            }
        }
    }
    array_each (source, &search->best.program->sources) {
        /* A search that is over offers nothing, which clears no file. */
        bool is_unseen = search_is_over(search) && (*source)->kind == SOURCE_CODE;
        if (is_unseen || map_has(&paths, (*source)->path)) {
            array_push(withheld,
                       {PRIVATE_FILE, string_copy((*source)->path), hash_name((*source)->hash), *source});
        }
    }
    map_free(&told, NULL);
    map_free(&paths, NULL);
    offer_free(&offer);
}

void blanking_free(Blanking *blanking) {
    map_free(&blanking->left, NULL);
    map_free(&blanking->needed, NULL);
}
