#include "platform/folder.h"

#include <errno.h>
#include <sodium.h>
#include <stdlib.h>

#include "common/memory.h"
#include "platform/file_system.h"
#include "platform/machine.h"
#include "platform/process.h"
#include "platform/windows/base.h"

/* A folder cannot be locked, so this file in it is. Its first byte is the claim. The second is held
 * with it, and is there for others to test. */
#define CLAIM_FILE ".claim"

/* From <shlobj.h>, which would bring in all of COM. */
enum { LOCAL_APP_DATA = 0x1c, PROGRAM_DATA = 0x23 };
HRESULT WINAPI SHGetFolderPathW(HWND window, int folder, HANDLE user, DWORD flags, wchar_t *path);

static const char *under(char path[FILE_PATH_MAX], int folder, const char *name)
{
    struct wide value = {{0}};
    char base[FILE_PATH_MAX];
    struct problem unused;

    SHGetFolderPathW(NULL, folder, NULL, 0, value.text);
    file_path(path, narrow(base, sizeof base, value.text), name, &unused);
    return path;
}

const char *folder_of_service(const char *name)
{
    static char path[FILE_PATH_MAX];

    return under(path, PROGRAM_DATA, name);
}

const char *folder_service_config(void) { return folder_of_service("dmxseal\\gateway.conf"); }

/* Any user can make a folder in %ProgramData%, so only the installer's is used. */
const char *folder_default_state(void)
{
    static char path[FILE_PATH_MAX];

    return service_is_running_us() || (process_is_root() && service_is_installed())
               ? under(path, PROGRAM_DATA, "dmxseal\\state")
               : under(path, LOCAL_APP_DATA, "dmxseal");
}

const char *folder_service_state(void)
{
    return service_is_installed() ? folder_of_service("dmxseal\\state") : folder_default_state();
}

/* Only a gateway makes its state folder. */
bool folder_is_unused(const char *path)
{
    (void)path;
    return false;
}

static HANDLE open_folder(const char *path, DWORD access)
{
    return file_open(path, access, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
}

void folder_canonical(char out[FILE_PATH_MAX], const char *path)
{
    HANDLE folder = open_folder(path, 0);
    struct wide full = {{0}};

    if (!GetFinalPathNameByHandleW(folder, full.text, FILE_PATH_MAX, 0))
        GetFullPathNameW(widen(path).text, FILE_PATH_MAX, full.text, NULL);
    CloseHandle(folder);

    /* Only the first of those gives this prefix. */
    narrow(out, FILE_PATH_MAX, full.text + (wcsncmp(full.text, L"\\\\?\\", 4) == 0 ? 4 : 0));
}

void machine_hash_folder(uint8_t digest[32], const char *folder)
{
    char id[64] = "", host[PROCESS_HOST_NAME_MAX], path[FILE_PATH_MAX];
    const char *const parts[] = {"dmxseal1 machine", id, process_host_name(host), path};
    crypto_hash_sha256_state hash;

    RegGetValueA(HKEY_LOCAL_MACHINE, "SOFTWARE\\Microsoft\\Cryptography", "MachineGuid",
                 RRF_RT_REG_SZ, NULL, id, &(DWORD){sizeof id});
    folder_canonical(path, folder);
    crypto_hash_sha256_init(&hash);
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        crypto_hash_sha256_update(&hash, (const uint8_t *)parts[i], strlen(parts[i]) + 1);
    crypto_hash_sha256_final(&hash, digest);
}

/* Returns 0 or an errno value. */
static int make_private(const char *path)
{
    char parent[FILE_PATH_MAX];

    snprintf(parent, sizeof parent, "%s\\..", path);

    SECURITY_ATTRIBUTES access_list = security_private(parent);
    const int error = CreateDirectoryW(widen(path).text, &access_list) ? 0 : last_error();

    LocalFree(access_list.lpSecurityDescriptor);
    return error;
}

bool folder_make(const char *path, struct problem *problem)
{
    const int error = make_private(path);

    return error == 0 || file_cannot(problem, "make the folder", path, error);
}

bool folder_make_temporary(char path[FILE_PATH_MAX], const char *prefix, struct problem *problem)
{
    struct wide parent = {{0}};

    GetTempPathW(FILE_PATH_MAX, parent.text);

    const size_t length = strlen(narrow(path, FILE_PATH_MAX, parent.text));

    snprintf(path + length, FILE_PATH_MAX - length, "%s%08x", prefix, randombytes_random());
    if (folder_make(path, problem))
        return true;
    path[0] = '\0';
    return false;
}

static HANDLE open_claim(const char *folder, DWORD access, DWORD how)
{
    char path[FILE_PATH_MAX];
    struct problem unused;

    SetLastError(ERROR_INVALID_NAME);
    return file_path(path, folder, CLAIM_FILE, &unused)
               ? file_open(path, access, how, FILE_ATTRIBUTE_HIDDEN)
               : INVALID_HANDLE_VALUE;
}

static bool lock_byte(HANDLE file, DWORD at, DWORD flags)
{
    OVERLAPPED place = {0};

    place.Offset = at;
    return LockFileEx(file, flags, 0, 1, 0, &place);
}

struct file_lock *folder_claim(const char *path, struct problem *problem)
{
    char part[FILE_PATH_MAX];

    for (const char *end = path; *(end += strcspn(end, "\\/")); end++) {
        snprintf(part, sizeof part, "%.*s", (int)(end - path), path);
        if (end[strspn(end, "\\/")])
            CreateDirectoryW(widen(part).text, NULL);
    }

    const int error = make_private(path);

    if (error != 0 && !file_exists(path, problem)) {
        file_cannot(problem, "make", path, error);
        return NULL;
    }

    HANDLE file = open_claim(path, GENERIC_READ | GENERIC_WRITE, OPEN_ALWAYS);

    if (file == INVALID_HANDLE_VALUE ||
        !lock_byte(file, 0, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY) ||
        !lock_byte(file, 1, LOCKFILE_EXCLUSIVE_LOCK)) {
        file_cannot(problem, "lock", path, last_error());
        CloseHandle(file);
        return NULL;
    }

    struct file_lock *lock = xcalloc(1, sizeof *lock);

    lock->file = file;
    return lock;
}

bool folder_is_claimed_by(const char *path, const struct file_lock *lock)
{
    HANDLE file = open_claim(path, 0, OPEN_EXISTING);
    BY_HANDLE_FILE_INFORMATION named, locked;
    const bool same = file != INVALID_HANDLE_VALUE && GetFileInformationByHandle(file, &named) &&
                      GetFileInformationByHandle(lock->file, &locked) &&
                      named.dwVolumeSerialNumber == locked.dwVolumeSerialNumber &&
                      named.nFileIndexHigh == locked.nFileIndexHigh &&
                      named.nFileIndexLow == locked.nFileIndexLow;

    CloseHandle(file);
    return same;
}

bool folder_is_claimed(const char *path)
{
    HANDLE file = open_claim(path, GENERIC_READ, OPEN_EXISTING);

    if (file == INVALID_HANDLE_VALUE)
        return false;

    const bool claimed = !lock_byte(file, 1, LOCKFILE_FAIL_IMMEDIATELY);

    UnlockFile(file, 1, 0, 1, 0);
    CloseHandle(file);
    return claimed;
}

/* Returns 0 or an errno value. */
static int try_access(const char *path, DWORD access)
{
    HANDLE folder = open_folder(path, access);

    if (folder == INVALID_HANDLE_VALUE)
        return last_error();
    CloseHandle(folder);
    return GetFileAttributesW(widen(path).text) & FILE_ATTRIBUTE_DIRECTORY ? 0 : ENOTDIR;
}

bool folder_is_readable(const char *path, struct problem *problem)
{
    const int error = try_access(path, FILE_LIST_DIRECTORY);

    return error == 0 || file_cannot(problem, "read", path, error);
}

/* For a missing folder it is the nearest one above that counts. */
bool folder_is_writable(const char *path, struct problem *problem)
{
    char nearest[FILE_PATH_MAX];
    int error = try_access(path, FILE_ADD_FILE);

    folder_canonical(nearest, path);
    for (char *end; error == ENOENT && (end = strrchr(nearest, '\\')) != NULL; *end = '\0') {
        end[1] = '\0';
        error = try_access(nearest, FILE_ADD_SUBDIRECTORY);
    }
    return error == 0 || file_cannot(problem, "write in", path, error);
}

bool folder_has_room(const char *path, struct problem *problem)
{
    ULARGE_INTEGER room;

    return !GetDiskFreeSpaceExW(widen(path).text, &room, NULL, NULL) || room.QuadPart > 0 ||
           file_cannot(problem, "write in", path, ENOSPC);
}

static int by_text(const void *one, const void *other)
{
    return strcmp(*(char *const *)one, *(char *const *)other);
}

void folder_list(const char *path, const char *prefix,
                 void (*take)(void *context, const char *path), void *context)
{
    char entry[FILE_PATH_MAX], name[3 * MAX_PATH], **paths = NULL;
    size_t count = 0;
    struct problem unused;
    WIN32_FIND_DATAW found;
    HANDLE search = file_path(entry, path, "*", &unused) ? FindFirstFileW(widen(entry).text, &found)
                                                         : INVALID_HANDLE_VALUE;

    if (search == INVALID_HANDLE_VALUE)
        return;
    do {
        narrow(name, sizeof name, found.cFileName);
        if (strncmp(name, prefix, strlen(prefix)) != 0 || name[strspn(name, ".")] == '\0' ||
            !file_path(entry, path, name, &unused))
            continue;
        paths = allocated(realloc((void *)paths, (count + 1) * sizeof *paths));
        paths[count++] = allocated(_strdup(entry));
    } while (FindNextFileW(search, &found));
    FindClose(search);
    if (count > 0)
        qsort((void *)paths, count, sizeof *paths, by_text);
    for (size_t i = 0; i < count; i++) {
        take(context, paths[i]);
        free(paths[i]);
    }
    free((void *)paths);
}

/* A link to a folder is removed, and not followed. */
static void remove_entry(void *unused, const char *path)
{
    const DWORD kind = GetFileAttributesW(widen(path).text);

    if ((kind & FILE_ATTRIBUTE_DIRECTORY) && !(kind & FILE_ATTRIBUTE_REPARSE_POINT))
        folder_list(path, "", remove_entry, unused);
    remove(path);
}

void folder_remove(const char *path) { remove_entry(NULL, path); }
