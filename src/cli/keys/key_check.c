#include "cli/keys/key_check.h"

#include <errno.h>
#include <stdlib.h>

#include "cli/command.h"
#include "cli/rig/folder_check.h"
#include "platform/advice.h"
#include "state/keyring_files.h"

/* A node that has moved keeps its later key when it gets new settings with its first one. */
static bool has_moved(const dmxseal_key *key, const char *state, const uint8_t *show)
{
    uint8_t id[DMXSEAL_ID_SIZE];
    size_t count;
    dmxseal_rights *pinned = pins_file_rights(state, show, &count);
    bool moved = false;

    dmxseal_key_device_id(key, id);
    for (size_t i = 0; i < count; i++)
        moved |= dxs_same_id(pinned[i].id, id);
    free(pinned);
    return moved;
}

/* A key with no owner is at risk only if its show has been given one since. */
static bool may_go_unchecked(const dmxseal_key *key, const char *path, struct problem *problem)
{
    uint8_t owner[DXS_PUBLIC_SIZE];
    uint32_t generation;

    problem_reword(problem, "cannot tell whether 'dmxseal rotate' has replaced %s: %s%s", path,
                   problem->text, problem->cause == EACCES ? "; try " ADVICE_AS_ADMIN : "");
    if (dmxseal_key_owner(key, owner, &generation))
        return false;
    command_note("%s", problem->text);
    return true;
}

static bool is_current_in(const dmxseal_key *key, const char *path, const char *state,
                          struct problem *problem)
{
    uint8_t show[DMXSEAL_ID_SIZE], present[DMXSEAL_ID_SIZE];
    struct file_content keyring;

    if (!keyring_file_read(state, &keyring, problem))
        return keyring_file_is_replaceable(problem) || folder_is_unused(state) ||
               may_go_unchecked(key, path, problem);
    dmxseal_key_show_id(key, show);

    const bool left = dxs_keyring_stored_has_left((const uint8_t *)keyring.bytes, show, present);

    file_release(&keyring);
    if (left && dmxseal_key_is_show(key))
        return problem_set(problem,
                           "%s has been replaced by 'dmxseal rotate', so its keys would light "
                           "nothing; give the new show key",
                           path);
    return !left || has_moved(key, state, present) ||
           problem_set(problem,
                       "%s is from a show key that 'dmxseal rotate' has replaced, so it would "
                       "light nothing; issue another from the new show key",
                       path);
}

bool key_is_current(const dmxseal_key *key, const char *path, const char *state,
                    struct problem *problem)
{
    if (state)
        return folder_check(state, problem) && is_current_in(key, path, state, problem);

    const char *own = folder_default_state();

    return (!folder_is_readable(own, problem) || is_current_in(key, path, own, problem)) &&
           is_current_in(key, path, folder_service_state(), problem);
}

bool key_may_issue(const dmxseal_key *key, const char *path, const char *state,
                   struct problem *problem)
{
    if (!dmxseal_key_is_show(key))
        return problem_set(problem, "%s is a device key; only the show key can issue keys", path);
    return key_is_current(key, path, state, problem);
}
