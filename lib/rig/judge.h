/* Judges each member of the rig, for promise P9. It reads no clock and sends nothing, so the
 * gateway and the simulator reach the same verdict. docs/rig.md tells the rules. */
#ifndef DXS_RIG_JUDGE_H
#define DXS_RIG_JUDGE_H

#include "rig/watch.h"

/* Worst first. */
typedef enum {
    /* Faults. */
    DXS_MEMBER_MISSING,
    DXS_MEMBER_ONE_WAY, /* We hear it, and it does not hear us. */
    DXS_MEMBER_INSIDE_DOWN,
    DXS_MEMBER_DARK, /* We send it levels, and they do not come out on its inside. */
    /* Warnings. */
    DXS_MEMBER_SPARE_DOWN,  /* One of those four, but another gateway serves its inside. */
    DXS_MEMBER_UNCONFIRMED, /* Its link works, but its health does not arrive. */
    DXS_MEMBER_LOSSY,
    DXS_MEMBER_GEAR_REFUSED,
    DXS_MEMBER_NO_LEVELS, /* Levels are being sent, but none that it may have. */
    DXS_MEMBER_ALARM,
    DXS_MEMBER_OLD_KEY,
    DXS_MEMBER_EXPIRED,  /* It keeps its link, which carries nothing. */
    DXS_MEMBER_STARTING, /* It is too soon to tell. */
    /* As it should be. */
    DXS_MEMBER_LIT,
    DXS_MEMBER_SOURCE,
    DXS_MEMBER_STANDBY,
    DXS_MEMBER_UNVERIFIED, /* It sends us no health, and its link works. */
    DXS_MEMBER_IDLE,       /* No levels are meant for it. */
    DXS_MEMBER_AWAY,       /* It is not expected, and not there. */
    DXS_MEMBER_STATES
} dxs_member_state;

typedef enum { DXS_RIG_OK, DXS_RIG_WARNING, DXS_RIG_FAULT } dxs_rig_severity;

/* Zero it for a new member, and keep it at its place in the array. */
typedef struct {
    /* The caller sets these before each judgement. */
    const dxs_watch *watch;            /* NULL if it has no link. */
    const dmxseal_universes *may_read; /* NULL for a full member. */
    bool expected;
    bool seeking; /* It keeps asking for a link, and gets none. */
    bool old_key, expired;

    /* The judgement. */
    uint32_t causes;        /* A bit for each dxs_member_state that holds. */
    dxs_member_state state; /* The worst of them. */
    dxs_member_state alone; /* By its link and levels, with no regard to the rest of its inside. */
    dxs_loss outward, inward;

    /* For judge.c alone. A time is 0 while it does not apply. */
    uint32_t partner; /* The other gateway of its pair: the place plus 1, or 0. */
    bool had_live;    /* One of its universes has been live. */
    uint64_t unfed_ms, uncovered_ms, both_active_ms;
} dxs_judged;

/* The gateway that judges. */
typedef struct {
    uint64_t now, started_ms;
    bool full_member;
    uint8_t instance[DMXSEAL_ID_SIZE];
    const dxs_switch_state *state;
    const dxs_census *universes;
} dxs_viewpoint;

/* Returns the worst severity among the members. It is at least a warning while no universe is live,
 * one has lately stopped, or we get only levels for others. On a standby, the word of the active
 * gateway takes the place of those three. */
dxs_rig_severity dxs_judge(dxs_judged *members, size_t count, const dxs_viewpoint *us);

/* Whether we stand by for a gateway that hears us, and says that all is well. */
bool dxs_is_vouched_for(const dxs_switch_state *state, uint64_t now);

/* Whether all the levels that cross here are unicast for gear that is not on our inside. */
bool dxs_gets_only_others_levels(const dxs_switch_state *state, uint64_t now);

dxs_rig_severity dxs_member_severity(dxs_member_state state);

/* The word for it in a status, which never changes. */
const char *dxs_member_state_name(dxs_member_state state);

/* Clears a place for another member. */
void dxs_judged_forget(dxs_judged *members, size_t count, size_t place);

/* The universes that a member wants and may read. Past the most ranges, the rest are left out. */
dmxseal_universes dxs_judged_universes(const dxs_judged *member);

bool dxs_any_is_live(const dmxseal_universes *set, const dxs_census *census);

#endif
