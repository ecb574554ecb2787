/* ENTRY(stage, pass) */
ENTRY(STAGE_OPENING, pass_repeat_launch)
