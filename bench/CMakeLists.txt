if(NOT TARGET CUDA::cublas OR NOT TARGET CUDA::cusolver)
    message(STATUS "gpulu: no benchmark: the toolkit lacks the cuBLAS or cuSOLVER library")
    return()
endif()
if(NOT TARGET gpulu_solver_parts)
    message(STATUS "gpulu: no benchmark: it takes matrices from the solver, which is left out")
    return()
endif()

# What the benchmark and the tuner share: making a problem, and running gpulu on it.
add_library(gpulu_trials STATIC check.c device.c kernels.cu library_gpulu.c library_nvidia.c
            magma.c matrices.c members.c trial.c)
set_target_properties(gpulu_trials PROPERTIES CUDA_STANDARD 17 CUDA_STANDARD_REQUIRED ON)
target_compile_options(gpulu_trials PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
target_link_libraries(gpulu_trials PUBLIC gpulu_internal gpulu_solver_parts CUDA::cublas
                      CUDA::cusolver)
gpulu_warnings(gpulu_trials)

add_executable(gpulu_bench
               activity.c library_baseline.c library_streams.c library_magma.c
               library_nvidia_refined.c library_openblas.c main.c measure.c
               options.c report.c suites.c summary.c trace.c watch.c)
add_executable(gpulu_tune searches.c tune.c)
add_executable(gpulu_arrangements arrangements.c)
set(programs gpulu_bench gpulu_tune gpulu_arrangements)
if(TARGET CUDA::cusparse)
    add_executable(gpulu_bands bands.c)
    target_link_libraries(gpulu_bands PRIVATE CUDA::cusparse)
    list(APPEND programs gpulu_bands)
endif()
foreach(program IN LISTS programs)
    set_target_properties(${program} PROPERTIES BUILD_RPATH "${GPULU_CUDA_LIBRARY_DIR}")
    target_link_libraries(${program} PRIVATE gpulu_trials)
    gpulu_warnings(${program})
endforeach()
if(TARGET gpulu_cusolver)
    add_dependencies(gpulu_bench gpulu_cusolver)
    set_property(TARGET gpulu_bench APPEND PROPERTY BUILD_RPATH "${PROJECT_BINARY_DIR}/lib/cusolver")
endif()

# --trace opens CUPTI at run time, and only says so where the toolkit has none.
find_path(GPULU_CUPTI_INCLUDE_DIR cupti_activity.h
          HINTS ${GPULU_CUDA_INCLUDE_DIRS} "${CUDAToolkit_BIN_DIR}/../extras/CUPTI/include")
find_library(GPULU_CUPTI_LIBRARY cupti
             HINTS "${GPULU_CUDA_LIBRARY_DIR}" "${CUDAToolkit_BIN_DIR}/../extras/CUPTI/lib64")
mark_as_advanced(GPULU_CUPTI_INCLUDE_DIR GPULU_CUPTI_LIBRARY)
if(GPULU_CUPTI_INCLUDE_DIR AND GPULU_CUPTI_LIBRARY)
    target_include_directories(gpulu_bench SYSTEM PRIVATE "${GPULU_CUPTI_INCLUDE_DIR}")
    set_source_files_properties(activity.c PROPERTIES
                                COMPILE_DEFINITIONS GPULU_CUPTI_FILE="${GPULU_CUPTI_LIBRARY}")
endif()
