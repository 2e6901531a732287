# The Linux side, as a library that the program and the tests share.
pkg_check_modules(host REQUIRED IMPORTED_TARGET GLOBAL libsodium libevent jansson inih)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(dmxseal_gateway STATIC ${sources})
target_compile_definitions(dmxseal_gateway PUBLIC _GNU_SOURCE)
target_include_directories(dmxseal_gateway PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(dmxseal_gateway PUBLIC dmxseal_internal PkgConfig::host)
