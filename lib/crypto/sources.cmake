# Adds the portable or the cortex-m backend to a target.
function(dmxseal_add_backend target backend)
    set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
    set(sources ${here}/aead.c ${here}/sha256.c ${here}/x25519.c)
    foreach(name chacha20 field poly1305 stack)
        if(backend STREQUAL "portable")
            list(APPEND sources ${here}/portable/${name}.c)
        else()
            # Given to the C compiler, so that it gets the C flags and a project needs no ASM.
            set(file ${here}/cortex-m/${name}.S)
            set_source_files_properties(${file} PROPERTIES
                LANGUAGE C COMPILE_OPTIONS "-xassembler-with-cpp;-Wno-pedantic")
            target_sources(${target} PRIVATE ${file})
        endif()
    endforeach()
    target_sources(${target} PRIVATE ${sources})

    # Whatever the build type: how deep the stack is wiped, and the freedom from secret branches,
    # are tested at these settings. Link-time optimisation would merge the frames.
    if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
        set(options -O2 -fno-lto)
        if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
            list(APPEND options -fno-schedule-insns -fno-tree-loop-distribute-patterns)
        endif()
        set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "${options}")
    endif()
endfunction()
