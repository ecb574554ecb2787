/* Gives a draft its parameters and its buffers. */
#pragma once

#include "analysis/emulation/rehearsal.h"

/* The launch's own. With a module, a pointer or a part of a structure that its kernel never loads is zero. */
ParameterBytes buffers_parameters(const SnapshotLaunch *launch, const DecodedModule *module);

typedef enum BufferSizes { BUFFERS_AS_REACHED, BUFFERS_TO_REGION_END, BUFFERS_AS_REGIONS } BufferSizes;

/* For what was reached, the elements, and the pointers among those and the parameters. */
void buffers_choose(ReplayDraft *draft, Reaches *reaches, BufferSizes sizes);
