# The program, in layers. Each folder is a library that can include its own headers and those of the
# layers that it names, because no others are on its include path.
pkg_check_modules(host REQUIRED IMPORTED_TARGET GLOBAL libsodium libevent jansson inih libqrencode
                  sqlite3)

# Every function gets a section, so that the linker can put the frame path's together. gold and mold
# cannot read the script, and a program without it is only a little slower. Calls that skip the PLT
# spare a packet one more cold page.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT DMXSEAL_SANITIZE)
    include(CheckLinkerFlag)
    set(frame_path ${CMAKE_CURRENT_SOURCE_DIR}/platform/linux/frame_path.ld)
    set(frame_path_options -ffunction-sections -fno-plt)
    check_linker_flag(C "-T${frame_path}" LINKER_READS_FRAME_PATH)
endif()

if(WIN32)
    set(usual windows)
elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    set(usual linux)
else()
    set(usual posix)
endif()
set(DMXSEAL_PLATFORM ${usual} CACHE STRING "The back end in src/platform: linux, posix or windows")
if(usual STREQUAL "posix")
    set(CMAKE_C_EXTENSIONS ON) # Or the BSDs' headers would hide their sockets.
endif()

function(show_folder target folder)
    set(view ${PROJECT_BINARY_DIR}/src/include-${folder})
    file(MAKE_DIRECTORY ${view})
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/src/${folder} ${view}/${folder} SYMBOLIC)
    target_include_directories(${target} PUBLIC ${view})
endfunction()

# Usage: layer(FOLDER LIBRARY...)
function(layer folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
    list(FILTER sources EXCLUDE REGEX "/main\\.c$")
    add_library(src_${folder} STATIC ${sources})
    target_link_libraries(src_${folder} PUBLIC ${ARGN})
    target_compile_options(src_${folder} PRIVATE ${frame_path_options})
    show_folder(src_${folder} ${folder})
endfunction()

layer(common dmxseal_internal PkgConfig::host)
add_subdirectory(platform)
layer(text src_platform)
layer(service src_text)
layer(state src_service)
layer(control src_state)
layer(web src_control)
layer(translator src_control)
layer(gateway src_web)
layer(cli src_gateway src_translator dmxseal_experiment)

if(WIN32)
    set(added ${CMAKE_CURRENT_SOURCE_DIR}/platform/windows/include)
    file(STRINGS platform/windows/definitions.txt definitions)
    target_compile_definitions(src_common PUBLIC ${definitions})
    target_compile_options(src_platform PUBLIC "$<$<COMPILE_LANGUAGE:C>:-include${added}/libc.h>")
    target_include_directories(src_platform PUBLIC ${added})
elseif(APPLE)
    target_compile_definitions(src_common PUBLIC __APPLE_USE_RFC_3542)
else()
    target_compile_definitions(src_common PUBLIC _GNU_SOURCE)
endif()
if(UNIX AND NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    find_package(Iconv REQUIRED)
    target_link_libraries(src_text PUBLIC Iconv::Iconv)
endif()

file(GLOB page CONFIGURE_DEPENDS web/page/*)
add_custom_command(OUTPUT web/page.inc DEPENDS web/embed.cmake ${page} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/web/page -DOUTPUT=web/page.inc
            -P ${CMAKE_CURRENT_SOURCE_DIR}/web/embed.cmake)
target_sources(src_web PRIVATE web/page.inc)
target_include_directories(src_web PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/web)

add_executable(dmxseal_program cli/main.c)
set_target_properties(dmxseal_program PROPERTIES OUTPUT_NAME dmxseal)
target_link_libraries(dmxseal_program PRIVATE src_cli)
if(DMXSEAL_SANITIZE AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
    # The system tests start it thousands of times, and this saves a third of each start.
    target_link_options(dmxseal_program PRIVATE -static-libasan -static-libubsan)
endif()
if(DMXSEAL_PLATFORM STREQUAL "linux" AND frame_path AND LINKER_READS_FRAME_PATH)
    target_link_options(dmxseal_program PRIVATE "-T${frame_path}")
    set_target_properties(dmxseal_program PROPERTIES LINK_DEPENDS ${frame_path})
endif()

if(WIN32)
    enable_language(RC)
    configure_file(${PROJECT_SOURCE_DIR}/packaging/windows/dmxseal.rc.in dmxseal.rc @ONLY)
    add_library(resources OBJECT ${CMAKE_CURRENT_BINARY_DIR}/dmxseal.rc)
    set_target_properties(resources PROPERTIES COMPILE_OPTIONS "")
    target_link_libraries(dmxseal_program PRIVATE resources)
    file(WRITE ${PROJECT_BINARY_DIR}/version.txt ${PROJECT_VERSION})
elseif(TARGET src_platform_posix)
    # The back end of macOS and the BSDs, on Linux. Its objects keep Linux's from being linked, and
    # tests/system/test_posix.py checks that none is.
    add_executable(dmxseal-posix cli/main.c)
    target_link_libraries(dmxseal-posix PRIVATE src_platform_posix src_cli)
    target_link_options(dmxseal-posix PRIVATE LINKER:-Map=${PROJECT_BINARY_DIR}/dmxseal-posix.map)
endif()
