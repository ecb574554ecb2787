/* ENTRY(stage, pass) */
ENTRY(STAGE_OPENING, pass_opening)
ENTRY(STAGE_MAIN, pass_unreachable)
ENTRY(STAGE_MAIN, pass_unused_includes)
ENTRY(STAGE_MAIN, pass_units)
ENTRY(STAGE_MAIN, pass_bodies)
ENTRY(STAGE_MAIN, pass_dependent_statements)
ENTRY(STAGE_MAIN, pass_declarations)
ENTRY(STAGE_MAIN, pass_defaults)
