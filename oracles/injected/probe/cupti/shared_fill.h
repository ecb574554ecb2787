/* Shared memory keeps what the last kernel on its multiprocessor left there. So under CURED_FILL, a kernel
 * that fills all of it goes before each launch that uses some. */
#pragma once

/* With the recorder's lock. `stream` is as the driver's plain calls name it. */
void shared_fill_before_launch(void *stream, unsigned char byte);
