add_executable(load load.c console.c node.c)
target_link_libraries(load PRIVATE dmxseal_gateway)
