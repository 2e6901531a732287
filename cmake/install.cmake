# The program, both libraries, the headers and the pkg-config file.
include(GNUInstallDirs)

install(TARGETS dmxseal_program dmxseal dmxseal_shared)
install(DIRECTORY include/dmxseal TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" pc_to_prefix ${pc_to_prefix})
file(RELATIVE_PATH prefix_to_include ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
get_target_property(linked dmxseal LINK_LIBRARIES)
if(linked MATCHES "sodium")
    set(pc_requires libsodium)
endif()
configure_file(packaging/dmxseal.pc.in dmxseal.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/dmxseal.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
