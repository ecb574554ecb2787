/* The statements of a `main` that make a snapshot's texture anew. */
#pragma once

#include "snapshot/snapshot.h"

/* They declare `name`, and others that begin with it. `pointer` is an expression for the texels. */
const char *kernel_texture_statements(const SnapshotTexture *texture, const char *name, const char *pointer,
                                      Arena *arena);
