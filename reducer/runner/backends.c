#include "runner/backends.h"

#include "runner/slurm/cluster.h"
#include "runner/ssh/remote.h"

const Backend *backends_choose(const RunnerOptions *options, const char **place) {
    const struct {
        const char *option;
        const Backend *backend;
    } table[] = {
        {options->remote, &backend_ssh},
        {options->slurm, &backend_slurm},
    };
    for (size_t i = 0; i < COUNT_OF(table); i++) {
        if (table[i].option) {
            *place = table[i].option;
            return table[i].backend;
        }
    }
    return NULL;
}
