#include "program/observation.h"

void observation_free(Observation *observation) {
    free(observation->trouble);
    free(observation->failed_step);
    free(observation->failed_tool);
    outcome_free(&observation->build);
    outcome_free(&observation->run);
    json_decref(observation->events);
    json_decref(observation->coverage);
    *observation = (Observation){0};
}
