/* The slips that people make, as the Tweaks that would undo them. */
#pragma once

#include "analysis/repair/tweak.h"

/* Each adds those of one expression, and not of its parts. */
void slips_of_arithmetic(Tweaks *tweaks, const Code *code);
void slips_of_names(Tweaks *tweaks, const Code *code);
void slips_of_order(Tweaks *tweaks, const Code *code);
/* Of a local's or a parameter's type. */
void slips_of_declaration(Tweaks *tweaks, const Decl *variable);
