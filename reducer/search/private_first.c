/* Until the first cuts are made, each candidate runs the whole project, and a changed flag rebuilds it. So an
 * item that would take many such candidates waits for a later phase, and is withheld until then. */
#include "search/private_first.h"

#include "search/strategies.h"

/* In candidates, roughly. */
enum { OPENING_BUDGET = 100, MAIN_BUDGET = 1000, COST_OF_BYTES = 64, MOST_COST_OF_LINES = 256 };
enum { MOST_REBUILT_UNITS = 4 };

static size_t cost_of(const Search *search, const PrivateItem *item) {
    if (item->kind == PRIVATE_FILE) {
        size_t lines =
            private_data_form(item->file) < DATA_BINARY ? source_line_count(item->file) : COST_OF_BYTES;
        return private_stays_whole(item->file, search->options.failure) ? 0
               : lines < MOST_COST_OF_LINES                             ? lines
                                                                        : MOST_COST_OF_LINES;
    }
    /* The first cuts go by what ran with the original arguments. */
    size_t units = 0;
    array_each (step, &search->best.program->recipe.steps) {
        units += step_unit(step) != NULL;
    }
    bool waits = item->kind == PRIVATE_ARGUMENTS || units > MOST_REBUILT_UNITS;
    return waits && search->position.phase == PHASE_OF_OPENING ? SIZE_MAX : 1;
}

static int compare_sizes(const void *left, const void *right) {
    const PrivateItem *one = left, *other = right;
    size_t size = one->file ? one->file->size : 0, other_size = other->file ? other->file->size : 0;
    return size != other_size ? (size < other_size ? -1 : 1) : strcmp(one->name, other->name);
}

static Map choose_names(const Search *search) {
    unsigned phase = search->position.phase;
    size_t budget = phase == PHASE_OF_OPENING ? OPENING_BUDGET
                    : phase == PHASE_OF_MAIN  ? MAIN_BUDGET
                                              : SIZE_MAX;
    PrivateItems items = private_record_unreduced(&search->reduced, search->best.program);
    array_sort(&items, compare_sizes);
    Map names = {0};
    array_each (item, &items) {
        size_t cost = cost_of(search, item);
        if (cost <= budget) {
            budget -= cost;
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

const Program *private_first_blank(Search *search, const Program *program) {
    Base base = base_new(search, program);
    Offer offer = {.base = &base};
    for (const PassEntry *entry = search->options.passes; entry->pass; entry++) {
        if (entry->stage == STAGE_BLANK) {
            offer_add(search, &offer, entry->pass, true);
        }
    }
    Array(Edit) edits = {0};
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
