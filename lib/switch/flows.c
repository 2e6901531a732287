/* Counts the levels that go each way, from which the rig's health is judged. */
#include "switch/state.h"

static bool is_counted(const dxs_packet_info *info)
{
    return info->has_levels && dxs_levels_are_real(&info->levels);
}

static void add(dxs_flow *flow, uint64_t now, const dxs_packet_info *info)
{
    const uint64_t until_ms = now + dxs_source_timeout_ms(info->levels.protocol);

    flow->packets++;
    flow->last_ms = now;
    if (until_ms > flow->until_ms)
        flow->until_ms = until_ms;
}

void dxs_flow_note(dxs_flow *flow, uint64_t now, const dxs_packet_info *info)
{
    if (is_counted(info))
        add(flow, now, info);
}

/* Art-Net may rest for longer than sACN. For that much longer, others' levels count as if they
 * were our gear's, or a desk that sends them fast would take the rest for darkness. */
void dxs_count_unicast_put_out(dxs_switch *sw, uint64_t now, const dxs_peer *from,
                               const dxs_packet_info *info, const dmxseal_packet *out)
{
    dxs_flow *own = &sw->state.put_out;

    if (!is_counted(info))
        return;
    if (own->until_ms != 0 && own->last_ms == now)
        return; /* This millisecond is accounted for, so the search is spared. */
    if (dxs_presence_has_addressee(sw, now, from, info, out))
        add(own, now, info);
    else if (now + dxs_source_timeout_ms(DMXSEAL_SACN) < own->until_ms)
        own->last_ms = now;
    else
        add(&sw->state.for_others, now, info);
}

void dxs_count_levels_sent(dxs_switch *sw, uint64_t now, const dxs_packet_info *info, size_t count)
{
    if (!is_counted(info))
        return;
    for (size_t i = 0; i < count; i++)
        add(&sw->peers[sw->route[i]].counts.sent, now, info);
}
