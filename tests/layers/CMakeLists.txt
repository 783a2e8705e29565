# Checks which file depends on which; check.sh has the rules.

set_directory_properties(PROPERTIES LABELS quick)

# add_layers_test(NAME FOLDER TARGET...): the sources under FOLDER, and the targets' objects.
function(add_layers_test name folder)
    set(objects "")
    foreach(target IN LISTS ARGN)
        if(TARGET ${target})
            list(APPEND objects "$<TARGET_OBJECTS:${target}>")
        endif()
    endforeach()
    add_test(NAME layers.${name}
             COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check.sh" "${PROJECT_SOURCE_DIR}" ${folder}
                     "${PROJECT_BINARY_DIR}" ${objects}
             COMMAND_EXPAND_LISTS)
    set_tests_properties(layers.${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "NM=${CMAKE_NM}")
endfunction()

add_layers_test(library lib gpulu_objects gpulu_kernels)
add_layers_test(lapack lib/lapack gpulu_lapack)
add_layers_test(cusolver lib/cusolver gpulu_cusolver_objects gpulu_cusolver)
add_layers_test(scalapack lib/scalapack gpulu_scalapack_objects)
add_layers_test(python lib/python gpulu_python)
add_layers_test(matlab matlab/src gpulu_mex)
add_layers_test(solver solver gpulu_matrix_market gpulu_solver_parts gpulu_solve)
add_layers_test(bench bench gpulu_trials gpulu_bench)

add_test(NAME layers.planted_faults
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/planted_faults.sh" "${CMAKE_C_COMPILER}")

if(GPULU_HAVE_CUDA)
    add_test(NAME layers.split_products_use_no_fp64
             COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/no_fp64.sh" "${PROJECT_SOURCE_DIR}"
                     "${CMAKE_CUDA_COMPILER}"
                     "$<$<BOOL:${CMAKE_CUDA_HOST_COMPILER}>:-ccbin=${CMAKE_CUDA_HOST_COMPILER}>"
             COMMAND_EXPAND_LISTS)
endif()
