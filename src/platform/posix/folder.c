#include "platform/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "platform/advice.h"
#include "platform/posix/descriptor.h"

const char *folder_service_state(void) { return "/var/lib/dmxseal"; }

const char *folder_default_state(void)
{
    static char path[FILE_PATH_MAX];
    const char *base = getenv("XDG_STATE_HOME");
    const char *home = getenv("HOME");

    if (geteuid() != 0 && base && base[0] == '/')
        snprintf(path, sizeof path, "%s/dmxseal", base);
    else if (geteuid() != 0 && home && home[0] == '/')
        snprintf(path, sizeof path, "%s/.local/state/dmxseal", home);
    else
        return folder_service_state();
    return path;
}

/* The Debian package dates its empty folder 1970, and any new file there changes that. */
bool folder_is_unused(const char *path)
{
    struct stat folder;

    return stat(path, &folder) == 0 && folder.st_mtime == 0;
}

const char *folder_service_config(void) { return ADVICE_SERVICE_CONFIG; }

bool folder_make(const char *path, struct problem *problem)
{
    return mkdir(path, 0700) == 0 ||
           problem_from_errno(problem, errno, "cannot make the folder %s", path);
}

bool folder_make_temporary(char path[FILE_PATH_MAX], const char *prefix, struct problem *problem)
{
    const char *named = getenv("TMPDIR");
    const char *parent = named && *named ? named : "/tmp";

    snprintf(path, FILE_PATH_MAX, "%s/%sXXXXXX", parent, prefix);
    if (mkdtemp(path))
        return true;
    path[0] = '\0';
    return problem_from_errno(problem, errno, "cannot make a folder in %s", parent);
}

struct file_lock *folder_claim(const char *path, struct problem *problem)
{
    char part[FILE_PATH_MAX];
    int first_error = 0;

    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        snprintf(part, sizeof part, "%.*s", (int)(slash - path), path);
        if (slash[strspn(slash, "/")] && mkdir(part, 0755) != 0 && errno != EEXIST && !first_error)
            first_error = errno;
    }
    if (mkdir(path, 0700) != 0 && errno != EEXIST) {
        problem_from_errno(problem, first_error ? first_error : errno, "cannot make %s", path);
        return NULL;
    }
    return folder_lock(path, problem);
}

bool folder_is_claimed_by(const char *path, const struct file_lock *lock)
{
    struct stat named, locked;

    return stat(path, &named) == 0 && fstat(lock->fd, &locked) == 0 &&
           named.st_dev == locked.st_dev && named.st_ino == locked.st_ino;
}

/* A file system that sets no limit gives a total of 0. */
bool folder_has_room(const char *path, struct problem *problem)
{
    struct statvfs disk;

    return statvfs(path, &disk) != 0 ||
           ((disk.f_blocks == 0 || (geteuid() == 0 ? disk.f_bfree : disk.f_bavail) > 0) &&
            (disk.f_files == 0 || disk.f_favail > 0)) ||
           problem_from_errno(problem, ENOSPC, "cannot write in %s", path);
}

bool folder_is_readable(const char *path, struct problem *problem)
{
    return access(path, R_OK | X_OK) == 0 ||
           problem_from_errno(problem, errno, "cannot read %s", path);
}

/* For a missing folder it is the nearest one above that counts. */
bool folder_is_writable(const char *path, struct problem *problem)
{
    char copy[FILE_PATH_MAX + sizeof "/."];
    const char *nearest = copy;

    snprintf(copy, FILE_PATH_MAX, "%s", path);
    while (faccessat(AT_FDCWD, nearest, F_OK, AT_EACCESS) != 0 && errno == ENOENT &&
           nearest == copy && strlen(copy) > 1)
        nearest = dirname(copy);
    if (nearest == copy)
        memcpy(copy + strlen(copy), "/.", sizeof "/."); /* So that a plain file fails. */
    return faccessat(AT_FDCWD, nearest, W_OK | X_OK, AT_EACCESS) == 0 ||
           problem_from_errno(problem, errno, "cannot write in %s", path);
}

void folder_list(const char *path, const char *prefix,
                 void (*take)(void *context, const char *path), void *context)
{
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, NULL, alphasort);
    char entry[FILE_PATH_MAX];
    struct problem unused;

    for (int i = 0; i < count; i++) {
        if (strncmp(entries[i]->d_name, prefix, strlen(prefix)) == 0 &&
            file_path(entry, path, entries[i]->d_name, &unused))
            take(context, entry);
        free(entries[i]);
    }
    free((void *)entries);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void folder_remove(const char *path) { nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS); }
