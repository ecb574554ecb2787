#include "oracles/experiments/lead.h"

#include "oracles/kinds/table.h"

bool lead_exists(const Lead *lead) {
    return lead->tool || control_is_set(&lead->control);
}

bool lead_is_about(const void *lead, const Failure *seen) {
    const Lead *own = lead;
    const Failure *sought = &own->finding;
    return string_equal(seen->oracle, own->tool->name) && string_equal(seen->reason, sought->reason) &&
           string_equal(seen->kernel, sought->kernel) && string_equal(seen->fault.file, sought->fault.file) &&
           seen->fault.line == sought->fault.line;
}

Goal lead_goal(const Lead *lead, const Goal *goal) {
    Goal led = *goal;
    if (lead->tool) {
        led.error = (char *)lead->tool->name;
    } else if (control_is_set(&lead->control)) {
        led.control = lead->control;
        led.control.is_found = true;
    }
    return led;
}

json_t *lead_to_json(const Lead *lead) {
    const Control *control = &lead->control;
    return json_pack("{ss? so so sb ss? ss? so so sb sb}", "tool", lead->tool ? lead->tool->name : NULL,
                     "flags", json_strings(&control->flags), "environment",
                     json_strings(&control->environment), "keeps_kernel", control->keeps_kernel, "producer",
                     control->producer, "consumer", control->consumer, "rounding",
                     json_strings(&control->rounding), "repairs", json_strings(&control->repairs),
                     "is_compared", control->is_compared, "has_stand_ins", control->has_stand_ins);
}

Lead lead_from_json(const json_t *json) {
    Strings repairs = json_strings_value(json_object_get(json, "repairs"));
    return (Lead){.tool = oracle_named(json_get_string(json, "tool")),
                  .control = {.flags = json_strings_value(json_object_get(json, "flags")),
                              .environment = json_strings_value(json_object_get(json, "environment")),
                              .keeps_kernel = json_get_flag(json, "keeps_kernel"),
                              .producer = json_get_copy(json, "producer"),
                              .consumer = json_get_copy(json, "consumer"),
                              .rounding = json_strings_value(json_object_get(json, "rounding")),
                              .repairs = repairs,
                              .patch = string_copy(repairs.count ? repairs.items[0] : NULL),
                              .has_stand_ins = json_get_flag(json, "has_stand_ins"),
                              .is_compared = json_get_flag(json, "is_compared")}};
}

void lead_free(Lead *lead) {
    failure_free(&lead->finding);
    program_release(lead->program);
    control_free(&lead->control);
    strings_free(&lead->kernels);
    strings_free(&lead->suspects);
    precursors_free(&lead->calls);
    array_free(&lead->buffers);
    frames_free(&lead->printed_at);
    *lead = (Lead){0};
}
