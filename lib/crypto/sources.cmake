# Adds the box to a target, and the backend too if that is portable or cortex-m.
function(dmxseal_add_crypto target backend)
    set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
    set(c ${here}/box.c ${here}/gimli.c)
    set(assembly "")
    if(backend STREQUAL "portable" OR backend STREQUAL "cortex-m")
        list(APPEND c ${here}/aead.c ${here}/sha256.c ${here}/x25519.c)
    endif()
    if(backend STREQUAL "cortex-m")
        file(GLOB assembly ${here}/cortex-m/*.S)
    elseif(backend STREQUAL "portable")
        file(GLOB portable ${here}/portable/*.c)
        list(APPEND c ${portable})
    else()
        list(APPEND c ${here}/portable/stack.c)
    endif()
    target_sources(${target} PRIVATE ${c} ${assembly})

    # Assembly goes to the C compiler, so that it gets the C flags and a project needs no ASM.
    set_source_files_properties(${assembly} PROPERTIES
        LANGUAGE C COMPILE_OPTIONS "-xassembler-with-cpp")

    # Whatever the build type: how deep the stack is wiped, and the freedom from secret branches,
    # are tested at these settings. Link-time optimisation would merge the frames.
    if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
        set(options -O2 -fno-lto)
        if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
            list(APPEND options -fno-schedule-insns -fno-tree-loop-distribute-patterns)
        endif()
        set_source_files_properties(${c} PROPERTIES COMPILE_OPTIONS "${options}")
        # Only handshakes run these, and their time is spent elsewhere.
        set_property(SOURCE ${here}/sha256.c ${here}/x25519.c APPEND PROPERTY COMPILE_OPTIONS -Os)
    endif()
endfunction()
