/* Every oracle by its name, as oracle_NAME. */
#pragma once

#include "oracles/evidence/oracle.h"

#define ORACLE(name) extern const Oracle oracle_##name;
#include "oracles/kinds/table.def"
#undef ORACLE
