#include "gateway/rig/finding.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "gateway/rig/health.h"
#include "text/address.h"
#include "text/time_of_day.h"
#include "text/universes.h"

enum { LIST_SHOWN = 120 }; /* Characters of a list of universes in a sentence. */

__attribute__((format(printf, 2, 3))) static void add(struct finding_text *out, const char *format,
                                                      ...)
{
    const size_t used = strlen(out->text);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(out->text + used, sizeof out->text - used, format, arguments);
    va_end(arguments);
}

static void add_universes(struct finding_text *out, const dmxseal_universes *set)
{
    char text[UNIVERSES_TEXT_MAX];

    universes_format(set, text);
    add(out, "%.*s%s", LIST_SHOWN, text, strlen(text) > LIST_SHOWN ? "..." : "");
}

static bool is_same_set(const dmxseal_universes *a, const dmxseal_universes *b)
{
    char one[UNIVERSES_TEXT_MAX], other[UNIVERSES_TEXT_MAX];

    return strcmp(universes_format(a, one), universes_format(b, other)) == 0;
}

struct finding_time finding_time(uint64_t then_ms, uint64_t now_ms)
{
    const struct moment_text then = moment_format(then_ms), now = moment_format(now_ms);
    const size_t date = strcspn(then.text, " ") + 1;
    const bool today = then.text[date - 1] == ' ' && strncmp(then.text, now.text, date) == 0;
    struct finding_time out;

    snprintf(out.text, sizeof out.text, "%s", then.text + (today ? date : 0));
    return out;
}

static void add_fault(struct finding_text *out, const struct finding *member)
{
    const struct finding_time since = finding_time(member->since_ms, member->now_ms);

    if (member->alone == DXS_MEMBER_MISSING && member->other_key)
        add(out, " has another show key, and so no link.");
    else if (member->alone == DXS_MEMBER_MISSING && member->last_seen_ms == 0)
        add(out, " is missing, and has never linked to this desk.");
    else if (member->alone == DXS_MEMBER_MISSING)
        add(out, " has been missing since %s.",
            finding_time(member->last_seen_ms, member->now_ms).text);
    else if (member->alone == DXS_MEMBER_ONE_WAY)
        add(out, " does not hear us, although we hear it. That was first seen at %s.", since.text);
    else if (member->alone == DXS_MEMBER_INSIDE_DOWN)
        add(out, " has had its inside down since %s.", since.text);
    else if (member->alone == DXS_MEMBER_STANDBY)
        add(out, " stands by for a gateway that we do not reach. That was first seen at %s.",
            since.text);
    else
        add(out, " is sent levels, but puts none out. That was first seen at %s.", since.text);
}

static void add_no_levels(struct finding_text *out, const struct finding *member)
{
    const dmxseal_universes *read = &member->rights.credential.read;

    add(out, " gets no levels: ");
    if (member->device) {
        add(out, "it may read ");
        add_universes(out, read);
    }
    if (!member->device || !is_same_set(&member->wanted, read)) {
        add(out, member->device ? " and of those asks for " : "it asks for ");
        add_universes(out, &member->wanted);
    }
    if (!member->live[0])
        add(out, ", and the gateway that we stand by for sends it none.");
    else
        add(out, ", and what is being sent is %s%s.", member->live,
            member->wanted_are_live ? ", but not to an address behind it" : "");
}

static void add_loss(struct finding_text *out, const struct finding *member, const char *who)
{
    const bool outward = member->outward.too_high;

    add(out, "The link %s %s has lost %u%% of its levels in the last 10 s.",
        outward ? "to" : "from", who, outward ? member->outward.percent : member->inward.percent);
}

static const char *plain_words(const struct finding *member, dxs_member_state cause)
{
    switch (cause) {
    case DXS_MEMBER_UNCONFIRMED:
        return "has a link, but does not say whether it gets its levels";
    case DXS_MEMBER_OLD_KEY:
        return "has not moved to the new show key yet";
    case DXS_MEMBER_EXPIRED:
        return "is a guest whose key has expired";
    case DXS_MEMBER_STARTING:
        return member->linked ? "has yet to confirm its levels" : "has yet to link";
    case DXS_MEMBER_LIT:
        return "gets its levels";
    case DXS_MEMBER_SOURCE:
        return "is a source of levels";
    case DXS_MEMBER_STANDBY:
        return "stands by";
    case DXS_MEMBER_UNVERIFIED:
        return "has a link, and reports no more than that";
    case DXS_MEMBER_IDLE:
        return "has a link, and no levels are meant for it now";
    default:
        break;
    }
    if (member->standing == STANDING_EXPECTED)
        return "has a link to another full member, and none to this one";
    if (member->standing == STANDING_GUEST)
        return "is a guest, and is away";
    return member->standing == STANDING_RETIRED ? "is retired" : "is revoked";
}

struct finding_text finding_words(const struct finding *member, dxs_member_state cause)
{
    struct link_label who = links_label(member->name, &member->address);
    struct finding_text out = {""};

    if (member->address.port == 0)
        snprintf(who.text, sizeof who.text, "'%s'", escape(member->name).text);
    if (cause == DXS_MEMBER_GEAR_REFUSED)
        return finding_gear_words(who.text, &member->health.refused, &member->rights);
    if (cause == DXS_MEMBER_LOSSY) {
        add_loss(&out, member, who.text);
        return out;
    }
    add(&out, "%s", who.text);
    if (cause <= DXS_MEMBER_SPARE_DOWN)
        add_fault(&out, member);
    else if (cause == DXS_MEMBER_NO_LEVELS)
        add_no_levels(&out, member);
    else if (cause == DXS_MEMBER_ALARM)
        add(&out, " reports the alarm %s.", member->health.alarm);
    else
        add(&out, " %s.", plain_words(member, cause));
    if (cause == DXS_MEMBER_SPARE_DOWN)
        add(&out, " The other gateway of its pair serves that inside.");
    return out;
}

enum alarm_kind finding_alarm(dxs_member_state cause)
{
    static const enum alarm_kind alarms[] = {[DXS_MEMBER_MISSING] = ALARM_MEMBER_MISSING,
                                             [DXS_MEMBER_ONE_WAY] = ALARM_MEMBER_ONE_WAY,
                                             [DXS_MEMBER_INSIDE_DOWN] = ALARM_MEMBER_INSIDE_DOWN,
                                             [DXS_MEMBER_DARK] = ALARM_MEMBER_DARK,
                                             [DXS_MEMBER_SPARE_DOWN] = ALARM_SPARE_DOWN,
                                             [DXS_MEMBER_UNCONFIRMED] = ALARM_MEMBER_UNCONFIRMED,
                                             [DXS_MEMBER_LOSSY] = ALARM_LINK_LOSSY,
                                             [DXS_MEMBER_GEAR_REFUSED] = ALARM_GEAR_REFUSED,
                                             [DXS_MEMBER_NO_LEVELS] = ALARM_MEMBER_NO_LEVELS,
                                             [DXS_MEMBER_ALARM] = ALARM_MEMBER_ALARM,
                                             [DXS_MEMBER_OLD_KEY] = ALARM_OLD_KEY};

    return cause <= DXS_MEMBER_OLD_KEY ? alarms[cause] : ALARM_COUNT;
}

const char *finding_advice(const struct finding *member)
{
    enum alarm_kind alarm = finding_alarm(member->state);

    if (member->state == DXS_MEMBER_MISSING && member->other_key)
        alarm = ALARM_OTHER_SHOW;
    if (member->state == DXS_MEMBER_EXPIRED)
        alarm = ALARM_GUEST_EXPIRED;
    if (member->state == DXS_MEMBER_ALARM && health_alarm_of(member->health.alarm) != ALARM_COUNT)
        alarm = health_alarm_of(member->health.alarm);
    return alarm != ALARM_COUNT ? alarm_advice(alarm) : NULL;
}

enum severity finding_severity(dxs_member_state state)
{
    static const enum severity severities[] = {[DXS_RIG_OK] = SEVERITY_OK,
                                               [DXS_RIG_WARNING] = SEVERITY_WARNING,
                                               [DXS_RIG_FAULT] = SEVERITY_FAULT};

    return severities[dxs_member_severity(state)];
}
