# A project of its own around the host's cipher, with the product's flags and no sanitizer: a check
# and a benchmark for each width of vector. targets.mk here and in bench/cipher run them.
cmake_minimum_required(VERSION 3.18)
if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    return()
endif()
project(dmxseal_cipher LANGUAGES C)

get_filename_component(root ../.. ABSOLUTE)
set(CMAKE_C_STANDARD 11)
set(DMXSEAL_HOST ON)
include(${root}/cmake/flags.cmake)
if(CMAKE_CROSSCOMPILING)
    set(CMAKE_EXPORT_COMPILE_COMMANDS OFF) # The linter reads these files for the host.
endif()
include(${root}/lib/crypto/sources.cmake)
include_directories(${root}/include ${root}/lib)
find_package(PkgConfig REQUIRED)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
link_libraries(PkgConfig::sodium)

add_library(backend STATIC ${root}/lib/base/bytes.c)
dmxseal_add_crypto(backend sodium)

# Each has a sodium.c of its own, which uses no wider vectors than that.
foreach(bits 512 256 0)
    add_library(seam-${bits} OBJECT ${root}/lib/crypto/sodium.c)
    target_compile_definitions(seam-${bits} PUBLIC DMXSEAL_CRYPTO_SODIUM DXS_VECTOR_BITS_MAX=${bits})
    add_executable(check-${bits} check.c)
    target_link_libraries(check-${bits} PRIVATE seam-${bits} backend)
    add_executable(datagram-${bits} ${root}/bench/cipher/datagram.c)
    target_link_libraries(datagram-${bits} PRIVATE seam-${bits} backend)
endforeach()
