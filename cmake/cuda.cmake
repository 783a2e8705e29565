# Finds a CUDA toolkit that will do, and sets GPULU_HAVE_CUDA to 1 or 0.

set(gpulu_oldest_cuda 12.0)

# Sets `nvcc` to the compiler, or `problem` to the reason why there is none.
function(gpulu_find_nvcc)
    if(CMAKE_CUDA_COMPILER)
        set(nvcc "${CMAKE_CUDA_COMPILER}")
    elseif(NOT "$ENV{CUDACXX}" STREQUAL "")
        set(nvcc "$ENV{CUDACXX}")
    else()
        find_program(gpulu_nvcc nvcc
                     HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_HOME ENV CUDA_PATH
                     PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES bin)
        set(nvcc "${gpulu_nvcc}")
        unset(gpulu_nvcc CACHE)
    endif()
    if(NOT nvcc)
        set(problem "nvcc was not found on PATH, in CUDA_HOME or in /usr/local/cuda" PARENT_SCOPE)
        return()
    endif()
    execute_process(COMMAND "${nvcc}" --version OUTPUT_VARIABLE banner ERROR_QUIET)
    if(NOT banner MATCHES "release ([0-9]+\\.[0-9]+)")
        set(problem "'${nvcc}' does not run as nvcc" PARENT_SCOPE)
    elseif(CMAKE_MATCH_1 VERSION_LESS gpulu_oldest_cuda)
        set(problem "${nvcc} is CUDA ${CMAKE_MATCH_1}, older than ${gpulu_oldest_cuda}" PARENT_SCOPE)
    endif()
    set(nvcc "${nvcc}" PARENT_SCOPE)
endfunction()

# Sets `result` to the default architectures. Code for X.0 also runs on X.1 and later, but 8.6 and
# 8.9 reach their FP32 rate only with code for 8.6. A GPU with no code here compiles the PTX for 9.0,
# or that for 7.5. PTX loads only if the driver is as new as the toolkit, so Blackwell gets code of
# its own wherever nvcc can make it, which is from CUDA 12.8.
function(gpulu_default_architectures result nvcc)
    set(architectures 75 80-real 86-real 90)
    execute_process(COMMAND "${nvcc}" --list-gpu-arch OUTPUT_VARIABLE known ERROR_QUIET)
    foreach(blackwell 100 120)
        if(known MATCHES "compute_${blackwell}")
            list(APPEND architectures ${blackwell}-real)
        endif()
    endforeach()
    set(${result} ${architectures} PARENT_SCOPE)
endfunction()

# The kernels' host code is compiled with GCC's switches too. nvcc takes no notice of CXX.
function(gpulu_check_cuda_host_compiler)
    set(host "$ENV{CUDAHOSTCXX}")
    if(NOT host)
        set(host "${CMAKE_CUDA_HOST_COMPILER}")
    endif()
    if(host MATCHES "(^|/)(nvc|nvc\\+\\+|pgcc|pgc\\+\\+)$")
        message(FATAL_ERROR "gpulu's kernels need GCC or Clang as nvcc's host compiler, but that is "
                            "${host}. Set CUDAHOSTCXX=g++, and configure again.")
    endif()
endfunction()

set(GPULU_HAVE_CUDA 0)
set(problem "")
if(GPULU_CUDA)
    gpulu_find_nvcc()
else()
    set(problem "GPULU_CUDA is OFF")
endif()

if(NOT problem)
    gpulu_check_cuda_host_compiler()
    if(NOT CMAKE_CUDA_COMPILER)
        set(CMAKE_CUDA_COMPILER "${nvcc}" CACHE FILEPATH "CUDA compiler" FORCE)
    endif()
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND "$ENV{CUDAARCHS}" STREQUAL "")
        gpulu_default_architectures(CMAKE_CUDA_ARCHITECTURES "${nvcc}")
    endif()
    enable_language(CUDA)
    find_package(CUDAToolkit REQUIRED)

    if(NOT CUDA_cudart_static_LIBRARY)
        set(problem "the toolkit of ${nvcc} lacks libcudart_static.a")
    endif()

    # cuBLAS and cuSOLVER are opened at run time, so the build needs only their headers.
    get_filename_component(GPULU_CUDA_LIBRARY_DIR "${CUDA_cublas_LIBRARY}" DIRECTORY)
    set(GPULU_CUDA_INCLUDE_DIRS ${CUDAToolkit_INCLUDE_DIRS})
    foreach(header cublas_v2.h cusolverDn.h)
        find_path(gpulu_header_dir ${header}
                  HINTS ${CUDAToolkit_INCLUDE_DIRS} "${GPULU_CUDA_LIBRARY_DIR}/../include")
        if(gpulu_header_dir)
            list(APPEND GPULU_CUDA_INCLUDE_DIRS "${gpulu_header_dir}")
        else()
            set(problem "the toolkit of ${nvcc} lacks ${header}")
        endif()
        unset(gpulu_header_dir CACHE)
    endforeach()
    list(REMOVE_DUPLICATES GPULU_CUDA_INCLUDE_DIRS)
    if(NOT GPULU_CUDA_LIBRARY_DIR)
        set(GPULU_CUDA_LIBRARY_DIR "${CUDAToolkit_LIBRARY_DIR}")
    endif()
endif()

if(NOT problem)
    set(GPULU_HAVE_CUDA 1)
    message(STATUS "gpulu: CUDA ${CUDAToolkit_VERSION}, architectures ${CMAKE_CUDA_ARCHITECTURES}")
elseif(GPULU_CUDA STREQUAL "ON")
    message(FATAL_ERROR "GPULU_CUDA is ON, but ${problem}")
else()
    message(STATUS "gpulu: this build is CPU-only: ${problem}")
endif()
