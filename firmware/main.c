#include "cortex-m/start.h"
#include "node/node.h"

int main(void)
{
    static dmx_node node;

    board_start();
    node_start(&node);
    for (;;) {
        const uint64_t due = node_poll(&node);
        if (due > node.now)
            board_wait(due);
    }
}
