/* A linker misses an instance of a template that the project instantiates by hand. The mistake is then in
 * that list, and the error would survive without it. */
#pragma once

#include "analysis/text/regions.h"
#include "program/failure.h"
#include "program/program.h"

/* The explicit instantiation that is most like the missing one, by its words. If a macro writes it, also the
 * use of that macro which is, and so on. The caller frees the array. */
Regions instantiations_nearest(const Program *program, const Failure *failure);
