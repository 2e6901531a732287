#include "tests/fuzz/support/fuzz.h"

#include <dirent.h>
#include <limits.h>
#include <unistd.h>

#define MARKER "\xfe--\xfe"
enum { MARKER_SIZE = sizeof MARKER - 1, STEP_HEAD_SIZE = 2, STEPS_MAX = 64 };

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    (void)argc, (void)argv;
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    fuzz_prepare();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_one(data, size);
    return 0;
}

void fuzz_fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, condition);
    abort();
}

uint8_t *fuzz_copy(const void *bytes, size_t size)
{
    uint8_t *copy = malloc(size + (size == 0));

    REQUIRE(copy);
    return memcpy(copy, bytes, size);
}

char *fuzz_string(const void *bytes, size_t size)
{
    char *text = strndup(bytes, size);

    REQUIRE(text);
    return text;
}

bool fuzz_within(const uint8_t *part, size_t part_size, const uint8_t *whole, size_t whole_size)
{
    const uintptr_t offset = (uintptr_t)part - (uintptr_t)whole;

    return offset <= whole_size && part_size <= whole_size - offset;
}

void fuzz_steps(const uint8_t *data, size_t size, unsigned kinds, void (*take)(struct step *step))
{
    for (size_t at = 0, count = 0; at < size && count < STEPS_MAX; count++) {
        const uint8_t *marker = memmem(data + at, size - at, MARKER, MARKER_SIZE);
        const size_t end = marker ? (size_t)(marker - data) : size;

        if (end - at >= STEP_HEAD_SIZE) {
            const size_t body = end - at - STEP_HEAD_SIZE;
            struct step step = {(uint8_t)(data[at] % kinds), data[at + 1],
                                fuzz_copy(data + at + STEP_HEAD_SIZE, body), body};

            take(&step);
            free(step.bytes);
        }
        at = end + MARKER_SIZE;
    }
}

static void write_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");

    REQUIRE(file);
    REQUIRE(fwrite(bytes, 1, size, file) == size);
    REQUIRE(fclose(file) == 0);
}

static void remove_folder(void)
{
    DIR *folder = opendir(fuzz_folder());

    if (!folder)
        return;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
    rmdir(fuzz_folder());
}

const char *fuzz_folder(void)
{
    static char folder[NAME_MAX];

    if (!folder[0]) {
        const char *parent = getenv("TMPDIR");

        snprintf(folder, sizeof folder, "%s/dmxseal-fuzz-XXXXXX", parent ? parent : "/tmp");
        REQUIRE(mkdtemp(folder) && atexit(remove_folder) == 0);
    }
    return folder;
}

const char *fuzz_file(const char *name, const void *bytes, size_t size)
{
    static char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/%s", fuzz_folder(), name);
    write_file(path, bytes, size);
    return path;
}

static struct {
    uint8_t bytes[8192];
    size_t size;
    unsigned number;
} seed;

void seed_bytes(const void *bytes, size_t size)
{
    REQUIRE(size <= sizeof seed.bytes - seed.size);
    if (size > 0)
        memcpy(seed.bytes + seed.size, bytes, size);
    seed.size += size;
}

void seed_step(unsigned kind, unsigned argument, const void *bytes, size_t size)
{
    seed_bytes((const uint8_t[]){(uint8_t)kind, (uint8_t)argument}, STEP_HEAD_SIZE);
    seed_bytes(bytes, size);
    seed_bytes(MARKER, MARKER_SIZE);
}

void seed_end(void)
{
    const char *folder = getenv("DMXSEAL_FUZZ_SEEDS");
    char path[PATH_MAX];

    if (folder) {
        snprintf(path, sizeof path, "%s/seed-%u", folder, seed.number++);
        write_file(path, seed.bytes, seed.size);
    }
    seed.size = 0;
}

void seed_text(const char *text)
{
    seed_bytes(text, strlen(text));
    seed_end();
}

dmxseal_key fuzz_show_key(void)
{
    dmxseal_key key;

    dmxseal_key_create(&key, (const uint8_t[32]){1, 2, 3});
    return key;
}

dmxseal_key fuzz_device_key(void)
{
    const dmxseal_credential credential = {
        .name = "truss",
        .read = {2, {{DMXSEAL_SACN, 1, 4}, {DMXSEAL_ARTNET, 0, 3}}},
        .send = {2, {{DMXSEAL_SACN, 9, 9}, {DMXSEAL_ARTNET, 9, 9}}},
        .subnet_count = 2,
        .subnets = {{{[10] = 0xff, 0xff, 10, 0, 0, 8}, 126}, {{0xfd, [15] = 8}, 126}}};
    const dmxseal_key show = fuzz_show_key();
    dmxseal_key key;

    REQUIRE(dmxseal_key_issue(&key, &show, &credential));
    return key;
}
