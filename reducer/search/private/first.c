/* Whatever may be a secret is cut before any code, dear as those candidates are. Only a -D value that is a
 * size or a count waits, and is withheld, while a try would compile many units again. */
#include "search/private/first.h"

#include "search/strategies.h"

enum { MOST_REBUILT_UNITS = 4 };

static bool has_only_short_numbers(const Program *program, const char *define) {
    bool has = true;
    array_each (step, &program->recipe.steps) {
        array_each (argument, &step->arguments) {
            const char *value = private_define_value(argument);
            char *name = value ? private_define_name(argument) : NULL;
            has = has && (!value || !string_equal(name, define) ||
                          private_word_is_short_number(value, (Span){0, (uint32_t)strlen(value)}));
            free(name);
        }
    }
    return has;
}

static Map choose_names(const Search *search) {
    const Program *program = search->best.program;
    size_t units = 0;
    array_each (step, &program->recipe.steps) {
        units += step_unit(step) != NULL;
    }
    bool sizes_wait = search->position.phase == PHASE_OF_OPENING && units > MOST_REBUILT_UNITS;
    PrivateItems items = private_record_unreduced(&search->reduced, program);
    Map names = {0};
    array_each (item, &items) {
        if (!sizes_wait || item->kind != PRIVATE_DEFINE || !has_only_short_numbers(program, item->name)) {
            map_put(&names, item->name, NULL);
        }
    }
    private_items_free(&items);
    return names;
}

/* A proposal without a subject is cheap, and is always tried. */
static bool run_pass(Search *search, const Pass *pass, const Map *names) {
    search->pass = pass->name;
    search_report(search, false);
    Offer offer = {.base = &search->best};
    offer_add(search, &offer, pass, false);
    size_t count = 0;
    array_each (choice, &offer.choices) {
        if (!choice->proposal->subject || map_has(names, choice->proposal->subject)) {
            offer.choices.items[count++] = *choice;
        }
    }
    offer.choices.count = count;
    return strategy_run_offer(search, &offer, pass->style);
}

static bool run_until_dry(Search *search, const Map *names) {
    bool gained = false;
    for (bool grew = true; grew && !search_is_over(search); gained |= grew) {
        grew = false;
        for (const PassEntry *entry = search->options.passes; entry->pass; entry++) {
            while (entry->stage == STAGE_PRIVATE && run_pass(search, entry->pass, names)) {
                grew = true;
            }
        }
    }
    return gained;
}

bool private_first_reduce(Search *search) {
    if (private_record_is_done(&search->reduced, search->best.program)) {
        return false;
    }
    Map names = {0};
    bool gained = run_until_dry(search, &names);
    names = choose_names(search);
    gained |= run_until_dry(search, &names);
    if (!search_is_over(search) && !search->untried) {
        private_record_add(&search->reduced, search->best.program, &names);
    }
    map_free(&names, NULL);
    return gained;
}

static bool is_unreduced_define(const Search *search, const Argument *argument) {
    PrivateItems items = private_record_unreduced(&search->reduced, search->best.program);
    char *name = private_define_name(argument);
    bool found = false;
    array_each (item, &items) {
        found |= item->kind == PRIVATE_DEFINE && string_equal(item->name, name);
    }
    free(name);
    private_items_free(&items);
    return found;
}

void private_first_drop_idle(Search *search) {
    Offer offer = {.base = &search->best};
    for (const PassEntry *entry = search->options.passes;
         entry->pass && !private_record_is_done(&search->reduced, search->best.program); entry++) {
        if (entry->stage == STAGE_STOPPED) {
            offer_add(search, &offer, entry->pass, true);
        }
    }
    Choices idle = {0};
    array_each (choice, &offer.choices) {
        const Argument *argument = choice->proposal->edits.items[0].argument;
        if (argument && is_unreduced_define(search, argument)) {
            array_push(&idle, *choice);
        }
    }
    const Program *program =
        idle.count ? offer_apply(search, &offer, idle.items, idle.count, search->best.program) : NULL;
    array_free(&idle);
    offer_free(&offer);
    if (program) {
        search_start_from(search, program);
        program_release(program);
    }
}
