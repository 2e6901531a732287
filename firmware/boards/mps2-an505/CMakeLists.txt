# QEMU's Cortex-M33 machine: mps2-an505-node.elf.
cortex_m_image(mps2-an505-node ../../cortex-m/mps2-an505.ld
    ${node_main} machine.c host.c dmx.c lan9118.c ../../cortex-m/semihosting.c)
target_link_libraries(mps2-an505-node PRIVATE dmxseal_node)
