/* ENTRY(stage, pass) */
