#include "tests/support/device_board.h"

dmxseal_credential sender_rights(void)
{
    dmxseal_credential rights = credential_for(2, 0);

    rights.send = credential_for(3, 0).read;
    rights.subnets[0].bits = 104;
    return rights;
}

int device_board_set_up(void **state)
{
    const dmxseal_credential reader = credential_for(1, READER);
    const dmxseal_credential sender = sender_rights();
    board *b = *state = board_forwarding(100, NULL);

    board_link(b, READER_LINK, &reader);
    board_link(b, SENDER_LINK, &sender);
    return 0;
}

int device_board_tear_down(void **state)
{
    board_free(*state);
    return 0;
}
