# Checks which mistakes stop PROGRAM (stops.f90), and with what message.

function(expect mistake backend expected_status text)
    set(ENV{GPULU_BACKEND} ${backend})
    execute_process(COMMAND "${PROGRAM}" ${mistake}
                    RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
    string(FIND "${output}" "${text}" position)
    if(NOT status STREQUAL expected_status OR position EQUAL -1)
        message(SEND_ERROR "${mistake}: expected status ${expected_status} and '${text}', "
                           "but got ${status} and:\n${output}")
    endif()
endfunction()

expect(shapes cpu 1 "gpulu_gesv: b has shape (2) but a has shape (3, 3)")
expect(singular cpu 1 "gpulu_gesv: the matrix is singular: pivot 2 is exactly zero")
expect(singular_with_info cpu 0 "went on")
expect(nan_with_info cpu 1 "gpulu_gesv: the matrix holds NaN or infinity")
expect(real_stat cpu 1 "gpulu_gesv: stat is not a 32- or 64-bit integer")
expect(lapack cpu 0 "went on")
expect(lapack no-such-backend 1 "no-such-backend")
expect(batched cpu 1 "gpulu_sgetrf_batched: a is singular: pivot 2 is exactly zero")
expect(batched_with_info cpu 0 "went on")
expect(batched_lda cpu 1 "gpulu_sgetrf_batched: lda = 2 is less than m = 3")
expect(gesvx_inaccurate cpu 1 "gpulu_gesvx: the solution may have no correct digit")
expect(gesvx_with_reports cpu 0 "went on")
expect(gesvx_singular cpu 1 "gpulu_gesvx: a is singular: pivot 2 is exactly zero")
expect(gesvx_nan cpu 1 "gpulu_gesvx: a is not finite")
