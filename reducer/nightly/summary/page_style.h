/* The style sheet of index.html. */
#pragma once

extern const char page_style[];
