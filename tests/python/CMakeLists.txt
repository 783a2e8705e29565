# Tests of the Python package, on this build's libraries. scripts/python.sh installs what they need.

if(NOT TARGET gpulu_python)
    return()
endif()

# The package as a wheel would hold it, but made of links.
set(package "${CMAKE_CURRENT_BINARY_DIR}/gpulu")
file(REMOVE_RECURSE "${package}")
file(MAKE_DIRECTORY "${package}")
file(GLOB modules CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/python/gpulu/*.py")
foreach(file IN LISTS modules ITEMS "${PROJECT_BINARY_DIR}/lib/python/libgpulu.so.1"
                                    "${PROJECT_BINARY_DIR}/lib/lapack/libgpulu_lapack.so"
                                    "${PROJECT_BINARY_DIR}/lib/cusolver/libgpulu_cusolver.so")
    get_filename_component(name "${file}" NAME)
    file(CREATE_LINK "${file}" "${package}/${name}" SYMBOLIC)
endforeach()

# The runs go side by side. Given a thread for each core, PyTorch would make them wait for each other.
set(environment "PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR}" OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1)
if(GPULU_SANITIZE)
    list(APPEND environment ASAN_OPTIONS=detect_leaks=0) # Python frees little at exit
endif()

function(python_test name)
    add_test(NAME python.${name}
             COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run.sh" "${gpulu_asan_runtime}" ${ARGN}
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties(python.${name} PROPERTIES
                         SKIP_RETURN_CODE 77 TIMEOUT 600 LABELS takes-gpu ENVIRONMENT "${environment}")
endfunction()

# Each kind of array has a run for the scaled matrices, which take long, and one for the rest. The
# tests that fill the GPU need it to themselves.
foreach(arrays numpy torch-cpu torch-cuda cupy)
    set(kind --arrays=${arrays})
    python_test(${arrays} ${kind} --ignore=test_drop_in.py --ignore=test_cusolver.py
                --ignore=test_scaling.py -m "not fills_gpu")
    python_test(${arrays}.scaling ${kind} test_scaling.py)
    if(arrays MATCHES "cuda|cupy")
        python_test(${arrays}.full-gpu ${kind} test_device.py -m fills_gpu)
        set_tests_properties(python.${arrays}.full-gpu PROPERTIES RUN_SERIAL ON)
    endif()
    if(arrays MATCHES "cuda|cupy" AND TARGET gpulu_cusolver)
        python_test(cusolver.${arrays} ${kind} test_cusolver.py)
    endif()
endforeach()
python_test(jax-cpu --arrays=jax-cpu)
python_test(jax-cuda --arrays=jax-cuda)
if(TARGET gpulu_lapack)
    python_test(drop_in test_drop_in.py)
endif()
