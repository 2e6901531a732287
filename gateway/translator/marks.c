#include "gateway/translator/marks.h"

#include <stdlib.h>

#include "base/bytes.h"
#include "gateway/files.h"
#include "gateway/ledger.h"
#include "gateway/log.h"
#include "gateway/os/clock.h"
#include "gateway/os/job.h"

enum { PERIOD_MS = 30000 };

/* An entry, in hex. It names its key by the fingerprint that every packet shows, so that a new
 * passphrase also ends the effect of a very high number signed with a stolen one. */
enum { CID_AT = 4, UNIVERSE_AT = 20, START_CODE_AT = 22, SEQUENCE_AT = 23, ENTRY_SIZE = 31 };

struct marks {
    struct event_base *loop;
    dmxseal_pathway_checker *checker;
    uint8_t fingerprint[CID_AT];
    char path[PATH_MAX];
    struct event *timer;

    struct job *job; /* While it runs, it owns the rest. */
    struct problem failure;
    size_t count;
    uint8_t entries[][ENTRY_SIZE];
};

static bool restore(void *context, char *text)
{
    const struct marks *self = context;
    dmxseal_pathway_mark mark = {.type = DMXSEAL_PATHWAY_NONVOLATILE};
    uint8_t entry[ENTRY_SIZE];
    size_t size = 0;

    if (sodium_hex2bin(entry, sizeof entry, text, strlen(text), NULL, &size, NULL) != 0 ||
        size != sizeof entry)
        return false;
    memcpy(mark.cid, entry + CID_AT, sizeof mark.cid);
    mark.universe = load_be16(entry + UNIVERSE_AT);
    mark.start_code = entry[START_CODE_AT];
    mark.sequence =
        (uint64_t)load_be32(entry + SEQUENCE_AT) << 32 | load_be32(entry + SEQUENCE_AT + 4);
    if (memcmp(entry, self->fingerprint, sizeof self->fingerprint) == 0)
        dmxseal_pathway_checker_restore(self->checker, clock_now(), &mark);
    return true;
}

/* Returns whether the entries have changed. */
static bool gather(struct marks *self)
{
    dmxseal_pathway_mark mark;
    uint8_t entry[ENTRY_SIZE];
    bool changed = false;

    self->count = 0;
    for (size_t i = 0; dmxseal_pathway_checker_mark(self->checker, i, &mark); i++) {
        if (mark.type != DMXSEAL_PATHWAY_NONVOLATILE)
            continue;
        memcpy(entry, self->fingerprint, sizeof self->fingerprint);
        memcpy(entry + CID_AT, mark.cid, sizeof mark.cid);
        store_be16(entry + UNIVERSE_AT, mark.universe);
        entry[START_CODE_AT] = mark.start_code;
        store_be32(entry + SEQUENCE_AT, (uint32_t)(mark.sequence >> 32));
        store_be32(entry + SEQUENCE_AT + 4, (uint32_t)mark.sequence);
        changed |= memcmp(self->entries[self->count], entry, sizeof entry) != 0;
        memcpy(self->entries[self->count++], entry, sizeof entry);
    }
    return changed || self->failure.text[0];
}

static void write_out(void *context)
{
    struct marks *self = context;
    struct ledger_writer writer;
    char text[2 * ENTRY_SIZE + 1];

    self->failure.text[0] = '\0';
    ledger_begin(&writer, "marks");
    for (size_t i = 0; i < self->count; i++)
        ledger_put(&writer, sodium_bin2hex(text, sizeof text, self->entries[i], ENTRY_SIZE));
    ledger_commit(&writer, self->path, &self->failure);
}

static void on_written(void *context)
{
    struct marks *self = context;

    self->job = NULL;
    if (self->failure.text[0])
        log_as(SEVERITY_WARNING, LOG_GATEWAY, "warning: %s", self->failure.text);
}

static void on_timer(int descriptor, short what, void *context)
{
    struct marks *self = context;

    (void)descriptor, (void)what;
    if (self->job || !gather(self))
        return;
    self->job = job_start(self->loop, write_out, on_written, self);
    if (!self->job)
        problem_set(&self->failure, "no thread to spare");
}

struct marks *marks_open(struct event_base *loop, const char *folder,
                         dmxseal_pathway_checker *checker, size_t streams,
                         const dmxseal_pathway_key *key, struct problem *problem)
{
    struct marks *self = must_allocate(1, sizeof *self + streams * ENTRY_SIZE);

    self->loop = loop;
    self->checker = checker;
    memcpy(self->fingerprint, key->fingerprint, sizeof self->fingerprint);

    const enum ledger_state state = file_path(self->path, folder, "marks", problem)
                                        ? ledger_read(self->path, "marks", restore, self, problem)
                                        : LEDGER_OFF_LIMITS;

    if (state == LEDGER_OFF_LIMITS) {
        free(self);
        return NULL;
    }
    if (state == LEDGER_DAMAGED) /* A dark stage would be worse. */
        log_as(SEVERITY_WARNING, LOG_GATEWAY,
               "warning: %s; a recording may pass until its console is heard", problem->text);
    gather(self);
    self->timer = loop_every(loop, PERIOD_MS, on_timer, self);
    return self;
}

void marks_close(struct marks *marks)
{
    if (!marks)
        return;
    loop_cancel(&marks->timer);
    if (marks->job)
        job_finish(marks->job);
    if (gather(marks)) {
        write_out(marks);
        on_written(marks);
    }
    free(marks);
}
