# All that a firmware project needs: the library's folder, and its target.
cmake_minimum_required(VERSION 3.18)
project(fixture LANGUAGES C)

add_subdirectory(.. dmxseal)

add_library(fixture STATIC fixture.c)
target_include_directories(fixture PUBLIC .)
target_link_libraries(fixture PUBLIC dmxseal::dmxseal)
