# A back end is a list of folders. Of two sources with the same name, it takes the earlier folder's.
set(linux_folders linux posix)
set(posix_folders posix generic)
set(windows_folders windows generic)

function(back_end_sources result system)
    file(GLOB sources CONFIGURE_DEPENDS *.c)
    set(taken "")
    foreach(folder ${${system}_folders})
        file(GLOB files CONFIGURE_DEPENDS ${folder}/*.c)
        foreach(file ${files})
            get_filename_component(name ${file} NAME)
            if(NOT name IN_LIST taken)
                list(APPEND taken ${name})
                list(APPEND sources ${file})
            endif()
        endforeach()
    endforeach()
    if(system STREQUAL "linux")
        list(FILTER sources EXCLUDE REGEX "/adapters\\.c$") # It serves only generic/.
    endif()
    set(${result} ${sources} PARENT_SCOPE)
endfunction()

find_package(Threads REQUIRED)
back_end_sources(sources ${DMXSEAL_PLATFORM})

# What is not in linux/ is compiled without the GNU C library's extensions, even on Linux.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    back_end_sources(portable posix)
    set_source_files_properties(${portable} PROPERTIES COMPILE_OPTIONS
                                "-U_GNU_SOURCE;-D_DEFAULT_SOURCE;-D_XOPEN_SOURCE=700")
endif()

add_library(src_platform STATIC ${sources})
target_link_libraries(src_platform PUBLIC src_common Threads::Threads)
target_include_directories(src_platform PUBLIC ${DMXSEAL_PLATFORM}) # For platform/advice.h.
target_compile_options(src_platform PRIVATE ${frame_path_options})
show_folder(src_platform platform)

if(WIN32)
    target_link_libraries(src_platform PUBLIC winpthread ws2_32 iphlpapi winmm)
    # Debian builds winpthread for the older C library, which has another name for this.
    target_link_options(src_platform INTERFACE
                        LINKER:--undefined=__intrinsic_setjmpex,--defsym=_setjmp=__intrinsic_setjmpex)
elseif(DMXSEAL_TESTS AND DMXSEAL_PLATFORM STREQUAL "linux")
    # For dmxseal-posix. What the two back ends share, it takes from Linux's library.
    list(REMOVE_ITEM portable ${sources})
    add_library(src_platform_posix OBJECT ${portable})
    target_link_libraries(src_platform_posix PRIVATE src_platform)
endif()
