# Toolchain file for a Cortex-M with no operating system and no C library:
#   cmake -DCMAKE_TOOLCHAIN_FILE=cmake/arm-none-eabi.cmake -DDMXSEAL_CPU=cortex-m4 ...
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_ASM_COMPILER arm-none-eabi-gcc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

set(DMXSEAL_CPU cortex-m33 CACHE STRING "The processor, as -mcpu names it")
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES DMXSEAL_CPU)

# -fbuiltin gives back the inlining of small memcpy calls, which -ffreestanding turns off.
set(CMAKE_ASM_FLAGS_INIT "-mcpu=${DMXSEAL_CPU} -mthumb -mfloat-abi=soft")
set(CMAKE_C_FLAGS_INIT
    "${CMAKE_ASM_FLAGS_INIT} -ffreestanding -fbuiltin -ffunction-sections -fdata-sections")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-nostdlib -Wl,--gc-sections")
set(CMAKE_C_STANDARD_LIBRARIES -lgcc)
