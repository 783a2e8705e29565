add_library(gpulu_matrix_market STATIC free_memory.c matrix_market.c text_file.c
            ../lib/support/container.c ../lib/support/threads.c)
target_include_directories(gpulu_matrix_market PRIVATE ../include ../lib)
target_include_directories(gpulu_matrix_market PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(gpulu_matrix_market PUBLIC m Threads::Threads)

# Apart from main.c, so that the tests can reach it.
add_library(gpulu_solver_parts STATIC
            arguments.c error_bound.c progress.c report.c residual.c sphere.c square.c status.c
            system.c ../lib/support/byte_count.c)
target_include_directories(gpulu_solver_parts PRIVATE ../lib)
target_link_libraries(gpulu_solver_parts PUBLIC gpulu_matrix_market)

add_executable(gpulu_solve main.c)
target_link_libraries(gpulu_solve PRIVATE gpulu_solver_parts gpulu)

foreach(target gpulu_matrix_market gpulu_solver_parts gpulu_solve)
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
    gpulu_warnings(${target})
endforeach()

if(TARGET gpulu_scalapack)
    add_executable(gpulu_solve_ranks ranks.c)
    target_link_libraries(gpulu_solve_ranks PRIVATE gpulu_solver_parts gpulu_scalapack
                          gpulu_host_scalapack)
    target_compile_definitions(gpulu_solve_ranks PRIVATE _GNU_SOURCE)
    gpulu_warnings(gpulu_solve_ranks)
endif()
