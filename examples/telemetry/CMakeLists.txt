cmake_minimum_required(VERSION 3.18)
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
project(telemetry C ASM)

add_compile_options(-mcpu=cortex-m3 -mthumb -std=c11 -O2 -g -Wall -Werror -ffunction-sections
                    -fdata-sections -fno-strict-aliasing)
include_directories(include)
add_subdirectory(dsp)

add_executable(telemetry.elf src/board.c src/crc.c src/frame.c src/main.c src/pack.c src/startup.S)
target_compile_definitions(telemetry.elf PRIVATE NODE_ADDRESS=7)
target_link_libraries(telemetry.elf dsp)
target_link_options(telemetry.elf PRIVATE -mcpu=cortex-m3 -mthumb -nostartfiles LINKER:--gc-sections
                    -T${CMAKE_SOURCE_DIR}/stm32f100.ld)

# From: beebs-tune export --format cmake --output tuned.cmake
include(tuned.cmake OPTIONAL)
