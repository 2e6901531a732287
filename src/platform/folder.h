/* Folders: making, locking, listing and removing them. */
#ifndef PLATFORM_FOLDER_H
#define PLATFORM_FOLDER_H

#include "platform/file.h"

/* The state folder when none is named. The text is static. */
const char *folder_default_state(void);

/* The same, for a gateway that runs as a service or as root. */
const char *folder_service_state(void);

/* Whether it is as the installer made it, which a user who may not read it can tell too. */
bool folder_is_unused(const char *path);

/* The config file of the gateway that runs as a service. */
const char *folder_service_config(void);

/* Makes a folder that only this user can enter. The cause is EEXIST if the name is taken. */
bool folder_make(const char *path, struct problem *problem);

/* The same among the temporary files, with a new name that starts with `prefix`. */
bool folder_make_temporary(char path[FILE_PATH_MAX], const char *prefix, struct problem *problem);

/* Makes the folder and those above it if they are missing, and locks it until file_unlock(). It
 * does not wait: the cause is EAGAIN if another process has the lock. */
struct file_lock *folder_claim(const char *path, struct problem *problem);

/* Whether `lock` is on the folder that has this path now. */
bool folder_is_claimed_by(const char *path, const struct file_lock *lock);

/* Whether any process has claimed it. Asking does not keep one from doing so. */
bool folder_is_claimed(const char *path);

/* Whether this user can list and enter it. */
bool folder_is_readable(const char *path, struct problem *problem);

/* Whether this user could make files in it, after making it if it is missing. */
bool folder_is_writable(const char *path, struct problem *problem);

/* Fails if its disk has no block or no inode left. */
bool folder_has_room(const char *path, struct problem *problem);

/* Gives `take` the path of each entry whose name starts with `prefix`, in alphabetical order. */
void folder_list(const char *path, const char *prefix,
                 void (*take)(void *context, const char *path), void *context);

/* Removes it with all that it holds. */
void folder_remove(const char *path);

#endif
