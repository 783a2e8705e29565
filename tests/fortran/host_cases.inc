! The cases on host arrays that run for each element type.

    subroutine run()
        call array_cases()
        call logdet_cases()
        call det_cases()
        call rank_4_cases()
        call lapack_cases()
        call batched_cases()
        call handle_cases()
        call gesvx_cases()
        call block_cases()
        call pivoting_cases()
        call layout_cases()
        call band_cases()
    end subroutine run

#include "array_cases.inc"
#include "logdet_cases.inc"
#include "det_cases.inc"
#include "rank_4_cases.inc"
#include "lapack_cases.inc"
#include "batched_cases.inc"
#include "handle_cases.inc"
#include "gesvx_cases.inc"
#include "block_cases.inc"
#include "pivoting_cases.inc"
#include "layout_cases.inc"
#include "band_cases.inc"
