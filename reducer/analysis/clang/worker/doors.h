/* A library's header brings those of other packages along: <cub/cub.cuh> brings <string>. The public header
 * through which a file enters so is its door. It could be included in the library's place. */
#pragma once

/* Of the file at `path`, which `provider` brought by way of a file with the door `outer`. Any of these, and
 * the result, may be NULL. The result is `outer`, or points into `path`. */
const char *door_of(const char *path, const char *provider, const char *outer);
