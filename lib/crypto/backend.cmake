# Chooses what stands behind dmxseal/crypto.h, and adds it to dmxseal_objects.
set(DMXSEAL_CRYPTO "" CACHE STRING
    "Crypto backend: sodium, portable, cortex-m or external. Empty chooses for the target.")
set_property(CACHE DMXSEAL_CRYPTO PROPERTY STRINGS "" sodium portable cortex-m external)
include(${CMAKE_CURRENT_LIST_DIR}/sources.cmake)

# Asks the compiler, given the flags of the toolchain and of the enclosing project's directories.
function(dmxseal_target_runs_assembly result)
    get_directory_property(options COMPILE_OPTIONS)
    list(FILTER options INCLUDE REGEX "^-m[^>]*$")
    set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
    set(probe ${CMAKE_CURRENT_BINARY_DIR}/probe)
    file(WRITE ${probe}.c
         "#include \"${CMAKE_CURRENT_FUNCTION_LIST_DIR}/cortex-m/target.inc\"\nint probe;\n")
    try_compile(dmxseal_probe ${probe} ${probe}.c COMPILE_DEFINITIONS ${options})
    set(${result} ${dmxseal_probe} PARENT_SCOPE)
    unset(dmxseal_probe CACHE)
endfunction()

set(backend ${DMXSEAL_CRYPTO})
if(NOT backend AND DMXSEAL_HOST)
    set(backend sodium)
elseif(NOT backend)
    set(backend portable)
    dmxseal_target_runs_assembly(runs_assembly)
    if(runs_assembly)
        set(backend cortex-m)
    endif()
endif()
message(STATUS "dmxseal crypto backend: ${backend}")

set(crypto_libraries "")
if(backend STREQUAL "sodium")
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(sodium REQUIRED IMPORTED_TARGET GLOBAL libsodium)
    target_sources(dmxseal_objects PRIVATE ${CMAKE_CURRENT_LIST_DIR}/sodium.c)
    target_link_libraries(dmxseal_objects PRIVATE PkgConfig::sodium)
    set(crypto_libraries PkgConfig::sodium)
elseif(NOT backend MATCHES "^(portable|cortex-m|external)$")
    message(FATAL_ERROR
            "DMXSEAL_CRYPTO is '${backend}'. It must be sodium, portable, cortex-m or external.")
endif()
dmxseal_add_crypto(dmxseal_objects ${backend})
