/* Captures frames through an AF_PACKET ring. */
#include <errno.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <linux/virtio_net.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "common/memory.h"
#include "platform/clock.h"
#include "platform/linux/capability.h"
#include "platform/linux/frame_path.h"
#include "platform/linux/offload.h"
#include "platform/linux/socket.h"
#include "platform/rawport.h"

/* The ring is TPACKET_V2, because V3 holds frames back until a timer fires. A slot fits a full
 * universe; the rare larger frame comes through the socket's queue, and its slot keeps its place in
 * the order. The ring holds two refreshes of 4,000 universes. */
enum {
    SLOT_SIZE = 1024,
    SLOT_COUNT = 8192,
    RING_SIZE = SLOT_SIZE * SLOT_COUNT,
    RING_BLOCK_SIZE = 64 * 1024,
    SLOT_USUALLY_USED = 768,
    LARGE_MAX = 65536 + 256
};

/* A reader that keeps pace with a burst makes its system calls for every frame or two. So once
 * BURST_FRAMES have come with no pause, the ring is left to fill for GATHER_NS before each turn, as
 * a network card moderates its interrupts. Frames that come alone or spaced out never wait. */
enum { BURST_FRAMES = 8, BURST_PAUSE_NS = 30000, GATHER_NS = 100000 };

struct capture {
    capture_callback *on_frames;
    void *context;
    struct capture_losses losses;
    int socket, interface_index;
    struct event *on_readable;
    uint8_t *ring;
    size_t next, held; /* The next slot to read, and how many before it are not yet given back. */
    uint64_t now, wall_ns;
    uint64_t turn_ended_ns, burst_frames;
    size_t count;
    dmxseal_packet batch[RAWPORT_BATCH];
    uint8_t large[LARGE_MAX];
    uint8_t segments[RAWPORT_BATCH][RAWPORT_FRAME_MAX];
};

static struct tpacket2_hdr *slot_at(const struct capture *self, size_t index)
{
    return (void *)(self->ring + index % SLOT_COUNT * SLOT_SIZE);
}

static bool is_filled(const struct capture *self, size_t index)
{
    return __atomic_load_n(&slot_at(self, index)->tp_status, __ATOMIC_ACQUIRE) & TP_STATUS_USER;
}

/* Hands the batch to the caller, and its slots back to the kernel. */
static void hand_over(struct capture *self)
{
    if (self->count > 0)
        self->on_frames(self->context, self->now, self->batch, self->count);
    self->count = 0;
    for (; self->held > 0; self->held--)
        __atomic_store_n(&slot_at(self, self->next - self->held)->tp_status, TP_STATUS_KERNEL,
                         __ATOMIC_RELEASE);
}

static void add(struct capture *self, const uint8_t *frame, size_t size, uint32_t age_ms)
{
    self->batch[self->count++] =
        (dmxseal_packet){.frame = frame, .frame_size = size, .age_ms = age_ms};
    if (self->count == RAWPORT_BATCH)
        hand_over(self);
}

static bool add_segments(struct capture *self, const uint8_t *frame, size_t size,
                         size_t segment_size, uint32_t age_ms)
{
    struct offload_split split;

    if (!offload_split_start(&split, frame, size, segment_size, RAWPORT_FRAME_MAX))
        return false;
    while ((size = offload_split_next(&split, self->segments[self->count])) > 0)
        add(self, self->segments[self->count], size, age_ms);
    return true;
}

/* The virtio header, which says what the kernel left undone, lies just before the frame. */
static bool finish(struct capture *self, const struct tpacket2_hdr *slot, uint8_t *frame)
{
    const uint32_t age_ms = clock_age(self->wall_ns, slot->tp_sec, slot->tp_nsec);
    size_t size = slot->tp_len;
    struct virtio_net_hdr undone;

    memcpy(&undone, frame - sizeof undone, sizeof undone);

    const bool joined = undone.gso_type != VIRTIO_NET_HDR_GSO_NONE;

    if (size < ETH_HLEN)
        return false;
    if (!joined && (undone.flags & VIRTIO_NET_HDR_F_NEEDS_CSUM) &&
        !offload_finish_checksum(frame, size, undone.csum_start, undone.csum_offset))
        return false;
    if (slot->tp_status & TP_STATUS_VLAN_VALID) {
        const bool typed = slot->tp_status & TP_STATUS_VLAN_TPID_VALID;

        frame =
            offload_restore_tag(frame, typed ? slot->tp_vlan_tpid : ETH_P_8021Q, slot->tp_vlan_tci);
        size += OFFLOAD_TAG_SIZE;
    }
    if (joined)
        return add_segments(self, frame, size, undone.gso_size, age_ms);
    if (size <= RAWPORT_FRAME_MAX)
        add(self, frame, size, age_ms);
    return size <= RAWPORT_FRAME_MAX;
}

static uint8_t *fetch_large(struct capture *self, size_t size)
{
    const size_t header_size = sizeof(struct virtio_net_hdr);

    hand_over(self); /* The batch may point into the last large frame. */

    ssize_t got = recv(self->socket, self->large, sizeof self->large, 0);

    if (got < 0 && errno == ENETDOWN) /* Old news, which is told once. */
        got = recv(self->socket, self->large, sizeof self->large, 0);
    return got == (ssize_t)(header_size + size) ? self->large + header_size : NULL;
}

static void take(struct capture *self, struct tpacket2_hdr *slot)
{
    const bool queued = slot->tp_status & TP_STATUS_COPY;
    uint8_t *frame = queued ? fetch_large(self, slot->tp_len) : (uint8_t *)slot + slot->tp_mac;

    if (self->interface_index == 0)
        return;
    if (!queued && slot->tp_snaplen < slot->tp_len)
        self->losses.overflowed++;
    else if (!frame || !finish(self, slot, frame))
        self->losses.unreadable++;
}

static void let_burst_gather(struct capture *self)
{
    if (clock_now_ns() - self->turn_ended_ns > BURST_PAUSE_NS)
        self->burst_frames = 0;
    if (self->burst_frames >= BURST_FRAMES && !is_filled(self, self->next + RAWPORT_BATCH))
        nanosleep(&(struct timespec){.tv_nsec = GATHER_NS}, NULL);
}

static void on_readable(void *context)
{
    struct capture *self = context;
    size_t taken = 0;

    frame_path_fetch();
    let_burst_gather(self);
    /* In this order, a stall between the two makes frames look older and never fresher. */
    self->now = clock_now();
    self->wall_ns = clock_wall_ns();
    for (; taken < RAWPORT_BATCH * RAWPORT_BATCHES_PER_TURN && is_filled(self, self->next);
         taken++) {
        if (taken > 0) /* Another core has just written the slot, so this one's cache lacks it. */
            prefetch(slot_at(self, self->next + 2), SLOT_USUALLY_USED);
        take(self, slot_at(self, self->next));
        self->next++;
        self->held++;
    }
    hand_over(self);
    if (taken == 0) /* Clears a pending error, which would otherwise keep the socket readable. */
        getsockopt(self->socket, SOL_SOCKET, SO_ERROR, &(int){0}, &(socklen_t){sizeof(int)});
    self->burst_frames += taken;
    self->turn_ended_ns = clock_now_ns();
}

static bool make_ring(struct capture *self)
{
    const struct tpacket_req shape = {.tp_block_size = RING_BLOCK_SIZE,
                                      .tp_block_nr = RING_SIZE / RING_BLOCK_SIZE,
                                      .tp_frame_size = SLOT_SIZE,
                                      .tp_frame_nr = SLOT_COUNT};

    net_enlarge_buffers(self->socket);
    if (!net_set_option(self->socket, SOL_PACKET, PACKET_VERSION, TPACKET_V2) ||
        !net_set_option(self->socket, SOL_PACKET, PACKET_VNET_HDR, 1) ||
        !net_set_option(self->socket, SOL_PACKET, PACKET_COPY_THRESH, 1) ||
        !net_set_option(self->socket, SOL_PACKET, PACKET_IGNORE_OUTGOING, 1) ||
        setsockopt(self->socket, SOL_PACKET, PACKET_RX_RING, &shape, sizeof shape) != 0)
        return false;

    void *ring = mmap(NULL, RING_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, self->socket, 0);

    self->ring = ring == MAP_FAILED ? NULL : ring;
    return self->ring;
}

bool capture_check(struct problem *problem)
{
    return capability_check(CAP_NET_RAW, "--inside needs CAP_NET_RAW", problem);
}

struct capture *capture_open(struct event_base *loop, capture_callback *on_frames, void *context,
                             struct problem *problem)
{
    struct capture *self = xcalloc(1, sizeof *self);

    self->on_frames = on_frames;
    self->context = context;
    self->socket = socket(AF_PACKET, SOCK_RAW | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (self->socket >= 0 && make_ring(self)) {
        self->on_readable = loop_on_readable(loop, self->socket, on_readable, self);
        return self;
    }
    problem_from_errno(problem, errno, "cannot capture Ethernet frames");
    capture_close(self);
    return NULL;
}

static bool set_promiscuous(const struct capture *self, int change, int interface_index)
{
    const struct packet_mreq all = {.mr_ifindex = interface_index, .mr_type = PACKET_MR_PROMISC};

    return setsockopt(self->socket, SOL_PACKET, change, &all, sizeof all) == 0;
}

/* The kernel unbinds the socket when an interface leaves, even if it returns with the same index.
 */
static bool is_bound_to(const struct capture *self, int interface_index)
{
    struct sockaddr_ll where = {0};
    socklen_t size = sizeof where;

    getsockname(self->socket, (struct sockaddr *)&where, &size);
    return where.sll_ifindex == interface_index;
}

bool capture_attach(struct capture *capture, int interface_index, struct problem *problem)
{
    const struct sockaddr_ll where = {
        .sll_family = AF_PACKET, .sll_protocol = htons(ETH_P_ALL), .sll_ifindex = interface_index};

    if (interface_index == capture->interface_index && is_bound_to(capture, interface_index))
        return true;
    if (capture->interface_index != 0)
        set_promiscuous(capture, PACKET_DROP_MEMBERSHIP, capture->interface_index);
    capture->interface_index = 0;
    if (interface_index == 0)
        return true;
    if (bind(capture->socket, (const struct sockaddr *)&where, sizeof where) != 0 ||
        !set_promiscuous(capture, PACKET_ADD_MEMBERSHIP, interface_index))
        return problem_from_errno(problem, errno, "cannot listen on the inside interface");
    capture->interface_index = interface_index;
    return true;
}

struct capture_losses capture_losses(struct capture *capture)
{
    struct tpacket_stats since_last = {0};
    socklen_t size = sizeof since_last;

    getsockopt(capture->socket, SOL_PACKET, PACKET_STATISTICS, &since_last, &size);
    capture->losses.overflowed += since_last.tp_drops;
    return capture->losses;
}

void capture_close(struct capture *capture)
{
    if (!capture)
        return;
    loop_cancel(&capture->on_readable);
    if (capture->ring)
        munmap(capture->ring, RING_SIZE);
    net_close(&capture->socket);
    free(capture);
}
