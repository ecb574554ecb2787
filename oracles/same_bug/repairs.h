/* What a candidate must hold under a repair. */
#pragma once

#include "oracles/evidence/oracle.h"

/* Whether its results must be the same with a pattern in fresh memory. Its other runs then need zeros there.
 */
bool repairs_compare_fills(const Reference *kept);
/* Whether the further repairs mend the Program too. */
bool repairs_agree(Evidence *evidence);
