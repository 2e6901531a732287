# cortex_m_image(NAME LINKER_SCRIPT SOURCE...) builds NAME.elf and NAME.map with the start-up code.
# The program also needs a halt(), which semihosting.c has for QEMU.
function(cortex_m_image name script)
    set(here ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
    get_filename_component(root ${here}/../.. ABSOLUTE)
    get_filename_component(script ${script} ABSOLUTE)

    add_executable(${name} ${ARGN} ${here}/start.c ${here}/memory.c)
    set_target_properties(${name} PROPERTIES
        SUFFIX .elf LINK_DEPENDS "${script};${here}/sections.ld")
    target_include_directories(${name} PRIVATE ${root} ${root}/include ${root}/lib)
    target_link_options(${name} PRIVATE
        -L${here} -T${script} LINKER:-Map=$<TARGET_FILE_DIR:${name}>/${name}.map)
    # Or the compiler would turn the loop in memset() into a call to memset().
    set_source_files_properties(${here}/memory.c PROPERTIES
        COMPILE_OPTIONS "-O2;-fno-builtin;-fno-lto")
endfunction()
