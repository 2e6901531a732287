# Each commands/NAME.c defines `const struct command command_NAME`, and is listed here for main.c.
file(GLOB commands CONFIGURE_DEPENDS commands/*.c)
set(list "")
foreach(file ${commands})
    get_filename_component(name ${file} NAME_WE)
    string(APPEND list "COMMAND(${name})\n")
endforeach()
file(CONFIGURE OUTPUT commands.inc CONTENT "${list}")

# What the commands share, as a library so that tests can reach it.
file(GLOB_RECURSE support CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM support ${commands} ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
add_library(dmxseal_cli STATIC ${support})
target_link_libraries(dmxseal_cli PUBLIC dmxseal_gateway dmxseal_node)

add_executable(dmxseal_program main.c ${commands} ${PROJECT_SOURCE_DIR}/bench/experiment.c)
set_target_properties(dmxseal_program PROPERTIES OUTPUT_NAME dmxseal)
target_include_directories(dmxseal_program PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(dmxseal_program PRIVATE dmxseal_cli)
