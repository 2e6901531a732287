/* A desk's switch with links to two devices. */
#ifndef TESTS_SUPPORT_DEVICE_BOARD_H
#define TESTS_SUPPORT_DEVICE_BOARD_H

#include "tests/support/switch_fixture.h"

/* Hosts, then links. A reader has universe 1; a sender reads 2, sends 3 and has all of 10/8. */
enum { CONSOLE = 1, READER = 7, SENDER = 8, STRANGER = 9 };
enum { READER_LINK, SENDER_LINK, SPARE_LINK };
enum { TO_READER = 1, TO_SENDER = 2, IP_AT = ETHERNET_HEADER_SIZE, SENDER_MAC_END = 11 };

dmxseal_credential sender_rights(void);

/* The state is the board. */
int device_board_set_up(void **state);
int device_board_tear_down(void **state);

#define TEST(name)                                                                                 \
    cmocka_unit_test_setup_teardown(name, device_board_set_up, device_board_tear_down)

/* For a board called `b`. */
#define SAYS(link, frame, ruling) assert_int_equal(board_deliver(b, link, frame), ruling)
#define HEARD(frame, links) assert_int_equal(board_route(b, frame), links)

#endif
