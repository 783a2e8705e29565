# Each example checks its own answer, so each is also a test.

set_directory_properties(PROPERTIES LABELS quick)

function(add_example source)
    get_filename_component(name ${source} NAME_WE)
    add_executable(example_c_${name} ${source})
    set_target_properties(example_c_${name} PROPERTIES OUTPUT_NAME ${name})
    target_link_libraries(example_c_${name} PRIVATE gpulu::gpulu m ${ARGN})
    gpulu_warnings(example_c_${name})
endfunction()

function(skip_example name need)
    add_test(NAME example_c_${name} COMMAND sh -c "echo 'skipped: needs ${need}' && exit 77")
    set_tests_properties(example_c_${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

foreach(name 01_solve 02_inverse 03_factor_once 05_batch_inverses 07_refined 08_memory_limit
             12_diffusion_lines)
    add_example(${name}.c)
    add_test(NAME example_c_${name} COMMAND example_c_${name})
endforeach()

# CVODE's library holds the serial vector and the dense solver too. SUNDIALS 7 adds a core library.
find_path(GPULU_SUNDIALS_INCLUDE_DIR sundials/sundials_context.h)
find_library(GPULU_CVODE_LIBRARY sundials_cvode)
find_library(GPULU_SUNDIALS_CORE_LIBRARY sundials_core)
mark_as_advanced(GPULU_SUNDIALS_INCLUDE_DIR GPULU_CVODE_LIBRARY GPULU_SUNDIALS_CORE_LIBRARY)
if(GPULU_SUNDIALS_INCLUDE_DIR AND GPULU_CVODE_LIBRARY)
    add_example(09_cvode.c "${GPULU_CVODE_LIBRARY}")
    target_include_directories(example_c_09_cvode SYSTEM PRIVATE "${GPULU_SUNDIALS_INCLUDE_DIR}")
    if(GPULU_SUNDIALS_CORE_LIBRARY)
        target_link_libraries(example_c_09_cvode PRIVATE "${GPULU_SUNDIALS_CORE_LIBRARY}")
    endif()
    add_test(NAME example_c_09_cvode COMMAND example_c_09_cvode)
else()
    skip_example(09_cvode "SUNDIALS 6 or later (libsundials-dev)")
endif()

include(CheckLanguage)
check_language(CXX)
find_package(Eigen3 QUIET NO_MODULE)
if(CMAKE_CXX_COMPILER AND TARGET Eigen3::Eigen)
    enable_language(CXX)
    add_example(10_eigen.cpp Eigen3::Eigen)
    # Optimizing Eigen's templates takes far longer than the example runs.
    target_compile_options(example_c_10_eigen PRIVATE -O0)
    add_test(NAME example_c_10_eigen COMMAND example_c_10_eigen)
else()
    skip_example(10_eigen "a C++ compiler and Eigen (libeigen3-dev)")
endif()

# These call CUDA themselves.
if(GPULU_HAVE_CUDA)
    add_example(04_device_memory.c CUDA::cudart_static)
    add_example(06_kinetics_graph.cu CUDA::cudart_static)
    add_example(11_kinetics_kernel.cu CUDA::cudart_static)
    set_target_properties(example_c_11_kinetics_kernel PROPERTIES CUDA_STANDARD 17)
endif()
foreach(name 04_device_memory 06_kinetics_graph 11_kinetics_kernel)
    gpulu_add_gpu_test(example_c_${name} example_c_${name})
endforeach()
