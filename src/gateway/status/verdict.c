#include "gateway/status/verdict.h"

#include <stdarg.h>
#include <stdio.h>

#include "gateway/rig/history.h"

enum { STANDS_MS = 1000 };

/* What a verdict may rest on, other than an alarm. */
enum {
    CAUSE_NO_LEVELS = ALARM_COUNT,
    CAUSE_FOR_OTHERS,
    CAUSE_SILENT,
    CAUSE_STARTING,
    CAUSE_ALONE,
    CAUSE_READY,
    CAUSE_NONE
};

static const char *plural(size_t count) { return count == 1 ? "" : "s"; }

__attribute__((format(printf, 4, 5))) static void
give(struct verdict *verdict, enum severity severity, int cause, const char *format, ...)
{
    va_list arguments;

    verdict->severity = severity;
    verdict->cause = cause;
    va_start(arguments, format);
    vsnprintf(verdict->text, sizeof verdict->text, format, arguments);
    va_end(arguments);
}

/* To stand by is no trouble in itself. */
static enum alarm_kind first_alarm(const struct alarms *alarms, enum severity severity)
{
    enum alarm_kind kind = 0;

    while (kind < ALARM_COUNT && (alarms->list[kind].count == 0 || kind == ALARM_STANDBY ||
                                  alarm_severity(alarms, kind) != severity))
        kind++;
    return kind;
}

static void give_alarm(struct verdict *verdict, const struct alarms *alarms, enum alarm_kind kind)
{
    give(verdict, alarm_severity(alarms, kind), (int)kind, "%s", alarms->list[kind].text);
}

static void give_no_levels(struct verdict *verdict, const struct alarms *alarms,
                           const dxs_census *universes)
{
    /* Each of these may be why. */
    if (alarms->list[ALARM_UNNAMED_SENDER].count > 0)
        give_alarm(verdict, alarms, ALARM_UNNAMED_SENDER);
    else if (alarms->list[ALARM_GEAR_REFUSED].count > 0)
        give_alarm(verdict, alarms, ALARM_GEAR_REFUSED);
    else if (alarms->list[ALARM_LINK_LOSSY].count > 0)
        give_alarm(verdict, alarms, ALARM_LINK_LOSSY);
    else if (universes->no_levels > 0)
        give(verdict, SEVERITY_WARNING, CAUSE_NO_LEVELS,
             "No levels are being sent: only preview data or other start codes arrive. Is the "
             "console blind?");
    else
        give(verdict, SEVERITY_WARNING, CAUSE_NO_LEVELS,
             "Linked, but no levels arrive. Is the console sending?");
}

static void give_all_is_well(struct verdict *verdict, const struct judgement *judgement)
{
    const struct links *links = judgement->health->links;
    const size_t live = judgement->universes->live, unverified = judgement->unverified;
    size_t up = 0;
    char more[64] = "";

    for (int link = 0; link < links->limit; link++)
        up += links->list[link].up && !links->list[link].lost;
    if (unverified > 0 && links->core->full_member)
        snprintf(more, sizeof more, " %zu member%s unverified.", unverified,
                 unverified == 1 ? " is" : "s are");
    give(verdict, SEVERITY_OK, CAUSE_NONE, "All is well: %zu universe%s live, %zu link%s up.%s",
         live, plural(live), up, plural(up), more);
}

static void give_standby(struct verdict *verdict, const struct alarms *alarms,
                         const struct judgement *judgement)
{
    static const char words[] = "Standing by: another gateway does the work";
    const struct core *core = judgement->health->links->core;
    const enum alarm_kind warning = first_alarm(alarms, SEVERITY_WARNING);

    if (warning != ALARM_COUNT)
        give(verdict, SEVERITY_WARNING, (int)warning, "%s. %s", words, alarms->list[warning].text);
    else if (!dxs_is_vouched_for(dxs_switch_state_of(core->sw), core->now))
        give(verdict, SEVERITY_WARNING, ALARM_STANDBY,
             "%s, and does not say that all is well. Look at its status.", words);
    else if (judgement->severity != DXS_RIG_OK)
        give(verdict, SEVERITY_WARNING, CAUSE_STARTING, "%s. Waiting to hear from %zu member%s.",
             words, judgement->starting, plural(judgement->starting));
    else
        give(verdict, SEVERITY_OK, CAUSE_READY, "%s, and says that all is well.", words);
}

static void judge(struct verdict *verdict, const struct alarms *alarms,
                  const struct judgement *judgement)
{
    const struct core *core = judgement->health->links->core;
    const enum alarm_kind fault = first_alarm(alarms, SEVERITY_FAULT);
    const enum alarm_kind warning = first_alarm(alarms, SEVERITY_WARNING);
    const size_t live = judgement->universes->live, silent = judgement->universes->stopped;

    if (fault != ALARM_COUNT)
        give_alarm(verdict, alarms, fault);
    else if (alarms->list[ALARM_STANDBY].count > 0)
        give_standby(verdict, alarms, judgement);
    else if (live == 0)
        give_no_levels(verdict, alarms, judgement->universes);
    else if (silent > 0)
        give(verdict, SEVERITY_WARNING, CAUSE_SILENT, "%zu of %zu universes went silent.%s%s",
             silent, live + silent, warning != ALARM_COUNT ? " " : "",
             warning != ALARM_COUNT ? alarms->list[warning].text : "");
    else if (warning != ALARM_COUNT)
        give_alarm(verdict, alarms, warning);
    else if (dxs_gets_only_others_levels(dxs_switch_state_of(core->sw), core->now))
        give(verdict, SEVERITY_WARNING, CAUSE_FOR_OTHERS,
             "Levels arrive, but all are unicast to gear that does not answer on this inside.");
    else if (judgement->severity != DXS_RIG_OK)
        give(verdict, SEVERITY_WARNING, CAUSE_STARTING, "Waiting to hear from %zu member%s.",
             judgement->starting, plural(judgement->starting));
    else if (judgement->present == 0)
        give(verdict, SEVERITY_WARNING, CAUSE_ALONE,
             "The levels go nowhere: no member is linked, and none is expected.");
    else
        give_all_is_well(verdict, judgement);
}

void verdict_update(struct verdict *verdict, const struct alarms *alarms,
                    const struct judgement *judgement, uint64_t now)
{
    const int before = verdict->cause;

    judge(verdict, alarms, judgement);
    dxs_switch_vouch(judgement->health->links->core->sw, now, verdict->severity == SEVERITY_OK);
    if (verdict->cause != before || verdict->changed_ms == 0)
        verdict->changed_ms = now;
}

void verdict_record(struct verdict *verdict, uint64_t now)
{
    if (now - verdict->changed_ms < STANDS_MS || verdict->cause == CAUSE_STARTING ||
        (verdict->has_recorded && verdict->recorded == verdict->cause &&
         verdict->recorded_severity == verdict->severity))
        return;
    history_add(HISTORY_VERDICT, verdict->severity, NULL, "%s", verdict->text);
    verdict->has_recorded = true;
    verdict->recorded = verdict->cause;
    verdict->recorded_severity = verdict->severity;
}

void verdict_report(const struct verdict *verdict, struct report *report)
{
    json_t *object = report_object(report, "verdict");

    put_severity(object, verdict->severity);
    put_text(object, "text", verdict->text);
}
