#include "gateway/revocations.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gateway/files.h"
#include "gateway/ledger.h"
#include "gateway/lists.h"

enum { COPIES = 2 };

static const char kind[] = "revoked";
static const char *const names[COPIES] = {"revoked", "revoked.spare"};

/* What the two files hold between them. */
struct survey {
    struct revocations *list;
    char paths[COPIES][PATH_MAX];
    enum ledger_state states[COPIES];
    size_t counts[COPIES];
    size_t copy; /* The one being read. */
};

/* Where the id is, or where it belongs. */
static size_t position(const struct revocations *list, const uint8_t id[DMXSEAL_ID_SIZE])
{
    size_t low = 0;

    for (size_t high = list->count; low < high;) {
        const size_t middle = (low + high) / 2;

        if (memcmp(list->ids[middle], id, DMXSEAL_ID_SIZE) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool revocations_contain(const struct revocations *list, const uint8_t id[DMXSEAL_ID_SIZE])
{
    const size_t at = position(list, id);

    return at < list->count && memcmp(list->ids[at], id, DMXSEAL_ID_SIZE) == 0;
}

static bool insert(struct revocations *list, const uint8_t id[DMXSEAL_ID_SIZE])
{
    if (revocations_contain(list, id))
        return true;
    if (list->count == REVOCATIONS_MAX)
        return false;

    const size_t at = position(list, id);
    memmove(list->ids + at + 1, list->ids + at, (list->count++ - at) * DMXSEAL_ID_SIZE);
    memcpy(list->ids[at], id, DMXSEAL_ID_SIZE);
    return true;
}

static bool take_id(void *context, char *entry)
{
    struct survey *survey = context;
    uint8_t id[DMXSEAL_ID_SIZE];

    survey->counts[survey->copy]++;
    return id_parse(entry, id) && insert(survey->list, id);
}

static bool read_copies(const char *folder, struct survey *survey, struct problem *problem)
{
    survey->list->count = 0;
    survey->list->warning.text[0] = '\0';
    for (size_t i = 0; i < COPIES; i++) {
        if (!file_path(survey->paths[i], folder, names[i], problem))
            return false;
        survey->copy = i;
        survey->states[i] = ledger_read(survey->paths[i], kind, take_id, survey, problem);
        if (survey->states[i] == LEDGER_OFF_LIMITS)
            return false;
    }
    return true;
}

static bool is_new(const struct survey *survey)
{
    return survey->states[0] == LEDGER_MISSING && survey->states[1] == LEDGER_MISSING;
}

static bool check_one_is_whole(const char *folder, const struct survey *survey,
                               struct problem *problem)
{
    return is_new(survey) || survey->states[0] == LEDGER_WHOLE ||
           survey->states[1] == LEDGER_WHOLE ||
           problem_set(problem,
                       "the revocation list %s is damaged and has no whole spare; restore it from "
                       "a backup or another full member, or keep the %zu ids that can still be "
                       "read with 'dmxseal revoke --state %s --repair'",
                       survey->paths[0], survey->list->count, folder);
}

/* Rewrites, one after the other, each file that lacks something. */
static bool write_copies(const struct survey *survey, struct problem *problem)
{
    const struct revocations *list = survey->list;

    for (size_t i = 0; i < COPIES; i++) {
        struct ledger_writer writer;
        char text[ID_TEXT_MAX];

        if (survey->states[i] == LEDGER_WHOLE && survey->counts[i] == list->count)
            continue;
        ledger_begin(&writer, kind);
        for (size_t n = 0; n < list->count; n++)
            ledger_put(&writer, id_format(list->ids[n], text));
        if (!ledger_commit(&writer, survey->paths[i], problem))
            return false;
    }
    return true;
}

static int lock(const char *folder, struct problem *problem)
{
    char path[PATH_MAX];

    return file_path(path, folder, "revoked.lock", problem) ? file_lock(path, problem) : -1;
}

static void mend(const struct survey *survey, bool locked, struct problem *failure)
{
    const bool mended = locked && write_copies(survey, failure);

    for (size_t i = 0; i < COPIES; i++)
        if (survey->states[i] != LEDGER_WHOLE)
            problem_set(&survey->list->warning, "%s was %s, so %s was used%s%s", survey->paths[i],
                        survey->states[i] == LEDGER_MISSING ? "missing" : "damaged", names[1 - i],
                        mended ? " to mend it" : "; ", mended ? "" : failure->text);
}

bool revocations_load(const char *folder, struct revocations *list, struct problem *problem)
{
    struct survey survey = {.list = list};
    struct problem failure;
    /* A disk that has filled up or turned read-only must not stop a show. */
    const int turn = lock(folder, &failure);
    const bool loaded =
        read_copies(folder, &survey, problem) && check_one_is_whole(folder, &survey, problem);

    if (loaded && !is_new(&survey))
        mend(&survey, turn >= 0, &failure);
    if (turn >= 0)
        close(turn);
    return loaded;
}

bool revocations_add(const char *folder, const uint8_t *ids, size_t count, struct problem *problem)
{
    struct survey survey = {.list = malloc(sizeof *survey.list)};

    if (!survey.list)
        return problem_set(problem, "out of memory");

    const int turn = lock(folder, problem);
    bool done = turn >= 0 && read_copies(folder, &survey, problem) &&
                check_one_is_whole(folder, &survey, problem);

    for (size_t i = 0; done && i < count; i++)
        if (!insert(survey.list, ids + i * DMXSEAL_ID_SIZE))
            done =
                problem_set(problem, "the revocation list is full at %d ids; change the show key",
                            REVOCATIONS_MAX);
    done = done && write_copies(&survey, problem);
    if (turn >= 0)
        close(turn);
    free(survey.list);
    return done;
}

bool revocations_repair(const char *folder, struct revocations *list, struct problem *problem)
{
    struct survey survey = {.list = list};
    const int turn = lock(folder, problem);

    if (turn < 0)
        return false;

    const bool done = read_copies(folder, &survey, problem) && write_copies(&survey, problem);
    close(turn);
    return done;
}
