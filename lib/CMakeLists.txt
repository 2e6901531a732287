# libdmxseal. One set of objects makes both the static and the shared library.
file(GLOB sources CONFIGURE_DEPENDS base/*.c expiry/*.c interop/*.c invite/*.c keyring/*.c keys/*.c lighting/*.c link/*.c net/*.c
     node/*.c nodemap/*.c provision/*.c receiver/*.c relay/*.c rig/*.c roster/*.c switch/*.c update/*.c)
add_library(dmxseal_objects OBJECT ${sources})
target_include_directories(dmxseal_objects PRIVATE ${PROJECT_SOURCE_DIR}/include .)
set_target_properties(dmxseal_objects PROPERTIES C_VISIBILITY_PRESET hidden)
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(dmxseal_objects PRIVATE -ffunction-sections -fdata-sections)
    if(DMXSEAL_HOST AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
        target_compile_options(dmxseal_objects PRIVATE -fno-plt) # One page fewer for a cold packet.
    endif()
endif()

# Adds the chosen backend to dmxseal_objects and names what it links in crypto_libraries.
include(crypto/backend.cmake)

function(dmxseal_library name kind)
    add_library(${name} ${kind} $<TARGET_OBJECTS:dmxseal_objects>)
    set_target_properties(${name} PROPERTIES OUTPUT_NAME dmxseal)
    target_include_directories(${name} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${name} PRIVATE ${crypto_libraries})
endfunction()

dmxseal_library(dmxseal STATIC)
add_library(dmxseal::dmxseal ALIAS dmxseal)

# For this project's own programs and tests, which also use the headers under lib/.
add_library(dmxseal_internal INTERFACE)
target_include_directories(dmxseal_internal INTERFACE .)
target_link_libraries(dmxseal_internal INTERFACE dmxseal)

if(DMXSEAL_HOST AND NOT WIN32)
    dmxseal_library(dmxseal_shared SHARED)
    set_target_properties(dmxseal_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
endif()
