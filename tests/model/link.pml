/* The handshakes and rekeys of lib/link between two full members, for spin. `make model` runs it.
 *
 * The network keeps every message and may deliver any of them at any time, or never: that is loss,
 * duplication, reordering and replay. Any timer may fire at any time. It checks that
 *
 *   in_order    no datagram is accepted twice, or after one that was sent later;
 *   no_gap      each end holds the session that the other sends on, unless a link has been ended
 *               or a fourth session has pushed one out;
 *   recovered   from every state, if all that is in flight is lost and the network then works,
 *               both ends share a session after at most one more handshake from each.
 *
 * Left out: cryptography (nothing is forged, and a message means nothing to another session or
 * run), time and so freshness, SEEK and NOTICE, the queue before a handshake step, devices and
 * contests, second keys, changes of address, and all beyond the bounds below. The model is written
 * by hand, with the C functions' names: nothing but reading ties it to the code. */

#ifndef HANDSHAKES
#define HANDSHAKES 3 /* OFFERs taken, by both ends together. */
#endif
#ifndef UPSETS
#define UPSETS 1 /* Links ended at one end only, and at most one restart. */
#endif
#ifndef DATAGRAMS
#define DATAGRAMS 2 /* In each session and direction. */
#endif

#define NONE 0
#define SLOTS 3
#define SESSIONS (HANDSHAKES + 1) /* An INIT can be answered again after its link has ended. */
#define ROOM (SESSIONS + 5)       /* Numbers start at 1, and the recovery needs some more. */
#define LONG_AGO 1                /* The two times that an OFFER's cookie can have. */
#define NOW (handshakes + 2)

/* Member 0 runs throughout, and member 1 may restart. Links 0 and 1 are the two ends between
 * member 0 and the first run; links 2 and 3 are those with the second. */
#define member(l) ((l) & 1)
#define far(l) ((l) ^ 1)
#define running(l) ((l) == 0 || ((l) == 1 -> !restarted : restarted))
#define lower(l) (member(l) == lower_member[(l) / 2])

typedef Link {
    byte slot[SLOTS + 1]; /* Sessions by rank, oldest first. The last is always NONE. */
    byte sending, attempt, answer, last_cookie
}

typedef Handshake { byte seeker, cookie }

typedef Session {
    byte handshake;
    byte next_receive[2]; /* By member. */
    byte turn[2]          /* It was that member's nth to send on. 0: it never has. */
}

Link link[4];
Handshake handshake[ROOM];
Session session[ROOM];
byte handshakes, sessions, upsets, turns[2], last_accepted[2];
bit lower_member[2], restarted, disturbed;

#define holds(l, s) (link[l].slot[0] == s || link[l].slot[1] == s || link[l].slot[2] == s)
#define reaches(l) (link[l].sending != NONE && holds(far(l), link[l].sending))
#define heard(l) (link[l].sending == NONE || reaches(l))
#define shared (link[first].sending != NONE && link[first].sending == link[first + 1].sending)

#ifdef WITHOUT_PENDING_PREDECESSOR
#define replaced(l) (link[l].sending != NONE)
#else
#define replaced(l) true
#endif

hidden byte at, place, first, side, pass, beat, pinged, reply[2], in_order, no_gap, recovered;

inline erase(l, from) {
    session[link[l].slot[from]].next_receive[member(l)] = 0;
    for (at : from .. SLOTS - 1) { link[l].slot[at] = link[l].slot[at + 1] }
}

inline link_close(l) {
    erase(l, 2); erase(l, 1); erase(l, 0);
    link[l].sending = NONE; link[l].attempt = NONE; link[l].answer = NONE;
    link[l].last_cookie = 0;
    disturbed = true
}

inline session_add(l, s) {
    if /* least_needed() */
    :: link[l].slot[2] == NONE
    :: link[l].slot[2] != NONE && link[l].slot[2] == link[l].sending ->
        erase(l, 0); disturbed = true
    :: else -> erase(l, 2); disturbed = true
    fi;
    link[l].slot[(link[l].slot[0] != NONE) + (link[l].slot[1] != NONE)] = s
}

inline link_use(l, s) {
    if /* close_predecessors() */
    :: member(l) == 0 && link[l].sending == NONE && restarted && replaced(l ^ 2) ->
        link_close(l ^ 2)
    :: else
    fi;
    link[l].sending = s;
    link[l].attempt = NONE;
    turns[member(l)]++;
    session[s].turn[member(l)] = turns[member(l)]
}

inline receive_offer(l, made_at) {
    handshake[handshakes + 1].cookie = made_at;
    handshakes++;
    handshake[handshakes].seeker = l;
    link[l].attempt = handshakes
}

/* Sets the seeker's `reply` to the session that the ACCEPT is for, if one is sent. */
inline receive_init(l, h) {
    if
    :: handshake[h].cookie <= link[l].last_cookie -> /* repeat_answer() */
        reply[member(far(l))] = (session[link[l].answer].handshake == h -> link[l].answer : NONE)
#ifndef WITHOUT_CROSSING
    :: handshake[h].cookie > link[l].last_cookie && link[l].attempt != NONE && lower(l)
#endif
    :: else ->
#ifndef WITHOUT_CROSSING
        link[l].attempt = NONE; /* settle_crossing() */
#endif
        link[l].last_cookie = handshake[h].cookie;
        sessions++;
        session[sessions].handshake = h;
        session_add(l, sessions);
        link[l].answer = sessions;
        reply[member(far(l))] = sessions
    fi
}

inline receive_accept(l, s) {
    session_add(l, s);
    link_use(l, s)
}

inline confirm(l, s) {
    if
    :: link[l].answer == s -> link[l].answer = NONE
    :: else
    fi;
    place = 0;
    do
    :: link[l].slot[place] != s && link[l].slot[place] != link[l].sending -> place++
    :: else -> break
    od;
    if
    :: link[l].sending == NONE || link[l].slot[place] != s -> link_use(l, s)
    :: else
    fi;
#ifndef WITHOUT_ERASURE
    do
    :: link[l].slot[0] != s -> erase(l, 0)
    :: else -> break
    od;
#endif
    skip
}

#define opens(l, s, counter) \
    (holds(l, s) && session[s].turn[member(far(l))] != 0 && \
     counter >= session[s].next_receive[member(l)])

inline data_open(l, s, counter) {
    place = session[s].turn[member(far(l))] * (DATAGRAMS + 1) + counter;
    in_order = place > last_accepted[member(l)];
    assert(in_order);
    last_accepted[member(l)] = place;
    if
    :: session[s].next_receive[member(l)] == 0 -> confirm(l, s)
    :: else
    fi;
    session[s].next_receive[member(l)] = counter + 1
}

/* Both ends repeat their INITs, and then their PINGs, and nothing is lost. */
inline repeat_all() {
    for (side : first .. first + 1) {
        reply[member(side)] = NONE;
        if
        :: link[side].attempt != NONE -> receive_init(far(side), link[side].attempt)
        :: else
        fi
    }
    for (side : first .. first + 1) {
        if
        :: link[side].attempt != NONE && reply[member(side)] != NONE ->
            receive_accept(side, reply[member(side)])
        :: else
        fi
    }
    for (beat : 0 .. 2) {
        side = first + beat % 2;
        pinged = link[far(side)].sending;
        if
        :: pinged != NONE && opens(side, pinged, DATAGRAMS) -> data_open(side, pinged, DATAGRAMS)
        :: else
        fi
    }
}

inline recover() {
    first = 2 * restarted;
    for (pass : 0 .. 1) {
        if
        :: pass == 1 && !(reaches(first) && reaches(first + 1)) -> /* PINGs go unanswered. */
            receive_offer(first, NOW);
            receive_offer(first + 1, NOW)
        :: else
        fi;
        repeat_all()
    }
    recovered = shared;
    assert(recovered)
}

/* Each `skip` here and below is there because spin lets no jump enter or leave a d_step. */
inline pick(number, least, most) {
    number = least;
    do
    :: number < most -> number++
    :: break
    od;
    skip
}

active proctype world() {
    byte end, n, c;

    atomic { pick(lower_member[0], 0, 1) }
    do
    :: atomic {
        pick(end, 0, (restarted -> 3 : 1));
        if
        :: running(end) && handshakes < HANDSHAKES ->
            if
            :: c = NOW
            :: handshakes > 0 -> c = LONG_AGO
            fi;
            d_step { receive_offer(end, c); skip }
        :: running(end) && sessions < SESSIONS ->
            pick(n, 1, handshakes);
            if
            :: n <= handshakes && handshake[n].seeker == far(end) ->
                d_step { receive_init(end, n); skip }
            :: else
            fi
        :: link[end].attempt != NONE ->
            pick(n, 1, sessions);
            if
            :: session[n].handshake == link[end].attempt -> d_step { receive_accept(end, n); skip }
            :: else
            fi
        :: link[end].slot[0] != NONE ->
            pick(n, 0, SLOTS - 1);
            n = link[end].slot[n];
            pick(c, 0, DATAGRAMS - 1);
            if
            :: n != NONE && opens(end, n, c) -> d_step { data_open(end, n, c); skip }
            :: else
            fi
        :: link[end].attempt = NONE /* It has timed out, or there was none. */
        :: running(end) && upsets < UPSETS -> d_step { upsets++; link_close(end); skip }
        :: end == 1 && !restarted && upsets < UPSETS ->
            d_step { upsets++; link_close(1); restarted = true; skip }
            pick(lower_member[1], 0, 1)
        fi;
        no_gap = disturbed || (heard(0) && heard(1));
        assert(no_gap);
        end = 0; n = 0; c = 0
    }
    :: d_step { recover(); skip } -> break
    od
}
