/* Between two refreshes of the levels, the processor's caches lose the code that carries them. */
#ifndef PLATFORM_LINUX_FRAME_PATH_H
#define PLATFORM_LINUX_FRAME_PATH_H

/* After a pause, asks at once for all that code and for its stack, which is quicker than missing
 * them line by line. Only the loop's thread may call it. */
void frame_path_fetch(void);

#endif
