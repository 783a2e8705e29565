# The one suite, for every backend and algorithm; see README.md.

find_path(GPULU_CMOCKA_INCLUDE_DIR cmocka.h)
find_library(GPULU_CMOCKA_LIBRARY cmocka)
if(NOT GPULU_CMOCKA_INCLUDE_DIR OR NOT GPULU_CMOCKA_LIBRARY)
    add_test(NAME suite COMMAND sh -c "echo 'SKIP: cmocka is not installed'; exit 77")
    set_tests_properties(suite PROPERTIES SKIP_RETURN_CODE 77)
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c harness/*.c)

# It takes the library's headers but not its code, which the emulator builds in another way.
add_library(gpulu_suite_objects OBJECT ${sources})
target_include_directories(gpulu_suite_objects PRIVATE harness
                           $<TARGET_PROPERTY:gpulu_internal,INTERFACE_INCLUDE_DIRECTORIES>)
target_include_directories(gpulu_suite_objects SYSTEM PRIVATE
                           "${GPULU_CMOCKA_INCLUDE_DIR}" ${GPULU_CUDA_INCLUDE_DIRS})
target_compile_definitions(gpulu_suite_objects PRIVATE
                           $<TARGET_PROPERTY:gpulu_internal,INTERFACE_COMPILE_DEFINITIONS>)
target_link_libraries(gpulu_suite_objects PUBLIC
                      gpulu_matrix_market "${GPULU_CMOCKA_LIBRARY}" pthread ${CMAKE_DL_LIBS} m)
gpulu_warnings(gpulu_suite_objects)

add_executable(gpulu_suite)
target_link_libraries(gpulu_suite PRIVATE gpulu_suite_objects gpulu_internal)
if(GPULU_HAVE_CUDA)
    target_sources(gpulu_suite PRIVATE device_kernels.cu)
    set_target_properties(gpulu_suite PROPERTIES CUDA_STANDARD 17 CUDA_STANDARD_REQUIRED ON)
    gpulu_warnings(gpulu_suite)
endif()

foreach(path cpu shuffled)
    add_test(NAME suite.${path} COMMAND gpulu_suite --path ${path})
    set_tests_properties(suite.${path} PROPERTIES LABELS quick SKIP_RETURN_CODE 77 TIMEOUT 1800
                         ENVIRONMENT "${gpulu_matrices_environment}")
endforeach()

# On the GPU much of the time is the host's, so each path is cut into shards that run side by side.
function(suite_on_gpu name path variable)
    foreach(shard RANGE 1 4)
        set(test suite.${name}.${shard})
        gpulu_add_gpu_test(${test} gpulu_suite --path ${path} --shard ${shard}/4 --timeout 120)
        set_tests_properties(${test} PROPERTIES TIMEOUT 1800
                             ENVIRONMENT "${variable};${gpulu_matrices_environment}")
    endforeach()
endfunction()

foreach(path native vendor auto)
    suite_on_gpu(${path} ${path} "")
endforeach()
# Every GPU can hold this profile. scripts/test_gpu.sh --all tries the others.
suite_on_gpu(sm75 native GPULU_PROFILE=sm75)
