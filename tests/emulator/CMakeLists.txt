# Runs the real CUDA backend and kernels on the CPU; see README.md.

set_directory_properties(PROPERTIES LABELS quick)

if(NOT GPULU_HAVE_CUDA)
    gpulu_skip_as_cpu_only(emulated)
    set_property(TEST emulated APPEND PROPERTY LABELS emulated)
    return()
endif()

include(CheckLanguage)
check_language(CXX)
find_library(GPULU_EMULATOR_OPENBLAS openblas)
mark_as_advanced(GPULU_EMULATOR_OPENBLAS)
if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
endif()
if(NOT (GPULU_EMULATOR_OPENBLAS AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU"
        AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64"))
    add_test(NAME emulated COMMAND sh -c
             "echo 'skipped: the emulator needs OpenBLAS, g++ and x86-64'; exit 77")
    set_tests_properties(emulated PROPERTIES SKIP_RETURN_CODE 77 LABELS emulated)
    return()
endif()

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)

# The fibers switch stacks unknown to AddressSanitizer, and to the processor's shadow stack.
add_library(gpulu_emulator OBJECT contexts.cpp device.cpp driver.cpp libraries.cpp memory.cpp
            runtime.cpp streams.cpp)
target_include_directories(gpulu_emulator SYSTEM PUBLIC ${GPULU_CUDA_INCLUDE_DIRS})
target_compile_options(gpulu_emulator PRIVATE -O2 -fno-sanitize=all -fcf-protection=none)
target_link_libraries(gpulu_emulator PUBLIC ${GPULU_EMULATOR_OPENBLAS} Threads::Threads
                      ${CMAKE_DL_LIBS})
target_link_options(gpulu_emulator PUBLIC LINKER:--wrap=dlopen,--wrap=dlsym,--wrap=dl_iterate_phdr
                    -fsanitize=alignment)
gpulu_warnings(gpulu_emulator)

# -O2 would add more to compiling the kernels than it takes off running them.
set(kernel_options -O1 -fno-strict-aliasing -fno-sanitize=all -fsanitize=alignment,bounds
    -fno-sanitize-recover=alignment,bounds)
set(mistakes barrier alignment deadlock dependency)
if(NOT GPULU_SANITIZE)
    target_sources(gpulu_emulator PRIVATE access.cpp)
    list(APPEND kernel_options -fsanitize=kernel-address
         --param=asan-instrumentation-with-call-threshold=0 --param=asan-stack=0
         --param=asan-globals=0)
    list(APPEND mistakes bounds pageable)
endif()

add_executable(emulator_self_test self_test.cpp)
target_include_directories(emulator_self_test PRIVATE
                           "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/lib")
target_compile_options(emulator_self_test PRIVATE ${kernel_options})
target_link_libraries(emulator_self_test PRIVATE gpulu_emulator)
gpulu_warnings(emulator_self_test)

set(sign_of_none "right answers")
set(sign_of_barrier "a wrong answer")
set(sign_of_dependency "a wrong answer")
set(sign_of_alignment "misaligned address")
set(sign_of_deadlock "deadlock.*self_test.cpp")
set(sign_of_bounds "outside device and shared memory")
set(sign_of_pageable "outside device and shared memory")
foreach(mistake none ${mistakes})
    add_test(NAME emulator.mistake-${mistake} COMMAND emulator_self_test ${mistake})
    set_tests_properties(emulator.mistake-${mistake} PROPERTIES
                         PASS_REGULAR_EXPRESSION "${sign_of_${mistake}}" LABELS emulated)
endforeach()
add_test(NAME emulator.mistyped-argument COMMAND emulator_self_test barier)
set_tests_properties(emulator.mistyped-argument PROPERTIES LABELS emulated
                     PASS_REGULAR_EXPRESSION "usage" FAIL_REGULAR_EXPRESSION "answer")

# The library's own C objects, with its kernels compiled as C++.
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/lib/backends/cuda/*.cu")
add_library(gpulu_emulated STATIC EXCLUDE_FROM_ALL ${kernels} $<TARGET_OBJECTS:gpulu_objects>)
set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX)
target_include_directories(gpulu_emulated PUBLIC
                           "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/lib")
target_include_directories(gpulu_emulated PRIVATE "${PROJECT_SOURCE_DIR}/lib/backends/cuda")
set(as_kernels -xc++ ${kernel_options} -include "${CMAKE_CURRENT_SOURCE_DIR}/intrinsics.h")
target_compile_options(gpulu_emulated PRIVATE ${as_kernels})
target_link_libraries(gpulu_emulated PUBLIC gpulu_emulator m)

if(NOT TARGET gpulu_suite_objects)
    return()
endif()
set(device_kernels "${PROJECT_SOURCE_DIR}/tests/suite/device_kernels.cu")
add_executable(gpulu_suite_emulated "${device_kernels}")
set_source_files_properties("${device_kernels}" PROPERTIES LANGUAGE CXX)
target_compile_options(gpulu_suite_emulated PRIVATE ${as_kernels})
target_link_libraries(gpulu_suite_emulated PRIVATE gpulu_suite_objects gpulu_emulated)
set_target_properties(gpulu_suite_emulated PROPERTIES LINKER_LANGUAGE CXX)

# emulated_suite(NAME PATH SEED VARIABLE [SUITE_OPTION...])
function(emulated_suite name path seed variable)
    add_test(NAME emulated.${name}
             COMMAND gpulu_suite_emulated --path ${path} --level reduced ${ARGN})
    set_tests_properties(emulated.${name} PROPERTIES LABELS emulated TIMEOUT 1800 ENVIRONMENT
                         "GPULU_EMULATOR_SEED=${seed};${variable};${gpulu_matrices_environment}")
endfunction()

emulated_suite(native native 1 "")
emulated_suite(vendor vendor 3 "")
emulated_suite(auto auto 4 "")

# The topics whose kernels depend on a GPU's features and shared memory.
set(core "")
foreach(topic getrf getrs getri batch on-chip middle band tuned unpivoted unequal streams fast-math)
    list(APPEND core --filter "${topic}/*")
endforeach()
emulated_suite(sm75 native 2 GPULU_PROFILE=sm75 ${core})
emulated_suite(sm80 native 5 GPULU_PROFILE=sm80 ${core})
