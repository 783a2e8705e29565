# Each way in which a program consumes the library.

function(add_script_test name script)
    add_test(NAME ${name} COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/${script}" ${ARGN})
    set(fortran_compiler "")
    if(TARGET gpulu_fortran)
        set(fortran_compiler "${CMAKE_Fortran_COMPILER}")
    endif()
    set(scalapack "")
    if(TARGET gpulu_scalapack AND MPIEXEC_EXECUTABLE)
        set(scalapack "${GPULU_SCALAPACK_LIBRARY}")
    endif()
    set(cublas "")
    if(TARGET gpulu_cusolver AND CUDA_cublas_LIBRARY)
        set(cublas "${CUDA_cublas_LIBRARY}")
    endif()
    set(environment
        "CC=${CMAKE_C_COMPILER}" "FC=${fortran_compiler}" "CMAKE=${CMAKE_COMMAND}"
        "CTEST=${CMAKE_CTEST_COMMAND}" "CPACK=${CMAKE_CPACK_COMMAND}"
        "CMAKE_GENERATOR=${CMAKE_GENERATOR}" "BUILD_DIR=${PROJECT_BINARY_DIR}"
        "LIBDIR=${CMAKE_INSTALL_LIBDIR}" "VERSION=${PROJECT_VERSION}"
        "SANITIZED=$<BOOL:${GPULU_SANITIZE}>"
        "CUBLAS=${cublas}" "SCALAPACK=${scalapack}" "MPIEXEC=${MPIEXEC_EXECUTABLE}")
    set_tests_properties(${name} PROPERTIES
                         ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

add_script_test(abi_symbols abi/symbols.sh $<TARGET_FILE:gpulu> $<TARGET_FILE:gpulu_static>)
add_script_test(abi_baseline abi/baseline.sh $<TARGET_FILE:gpulu>)
add_script_test(abi_versions abi/versions.sh $<TARGET_FILE:gpulu>)
add_script_test(abi_header_c abi/header.sh c)
set_tests_properties(abi_symbols abi_baseline abi_versions abi_header_c PROPERTIES LABELS quick)
add_script_test(abi_header_cxx abi/header.sh c++)
if(GPULU_HAVE_CUDA)
    add_script_test(abi_header_cuda abi/header.sh cuda "${CMAKE_CUDA_COMPILER}")
    add_script_test(device_header_nvcc abi/device_header.sh nvcc "${CMAKE_CUDA_COMPILER}")
    set(nvrtc_program "")
    if(TARGET CUDA::nvrtc)
        add_executable(nvrtc_compile abi/nvrtc.c)
        target_link_libraries(nvrtc_compile PRIVATE CUDA::nvrtc)
        set(nvrtc_program $<TARGET_FILE:nvrtc_compile>)
    endif()
    add_script_test(device_header_nvrtc abi/device_header.sh nvrtc ${nvrtc_program})
else()
    gpulu_skip_as_cpu_only(abi_header_cuda)
    gpulu_skip_as_cpu_only(device_header_nvcc)
    gpulu_skip_as_cpu_only(device_header_nvrtc)
endif()
add_script_test(package_moved_prefix moved_prefix.sh)
add_script_test(package_cpack cpack.sh)
add_script_test(package_fetchcontent fetchcontent.sh)
add_script_test(nvidia_compilers nvidia_compilers.sh)
add_script_test(scripts scripts.sh)
add_script_test(require_gpu require_gpu.sh)
set(installing_tests package_moved_prefix package_cpack)

file(STRINGS releases.txt releases REGEX "^[0-9]")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS releases.txt)
foreach(line IN LISTS releases)
    separate_arguments(version_and_commit UNIX_COMMAND "${line}")
    list(GET version_and_commit 0 version)
    add_script_test(package_programs_of_${version} old_programs.sh ${version_and_commit})
    list(APPEND installing_tests package_programs_of_${version})
endforeach()

# Each writes install_manifest.txt in the build folder.
set_tests_properties(${installing_tests} PROPERTIES RESOURCE_LOCK install)

add_subdirectory(guest)
