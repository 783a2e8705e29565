! Includes the file CASES once for each element type. typed_cases_run runs all four.

#define ELEMENT real(wp)
#define AS_ELEMENT(x) real(x, wp)
#define IS_COMPLEX .false.

module cases_s
    use checks, xgetrf => gpulu_sgetrf, xgetrs => gpulu_sgetrs, xgetri => gpulu_sgetri, &
                xgesv => gpulu_sgesv, xgetrf_batched => gpulu_sgetrf_batched, &
                xgetrs_batched => gpulu_sgetrs_batched, xgetri_batched => gpulu_sgetri_batched, &
                xgesv_batched => gpulu_sgesv_batched, xgbtrf => gpulu_sgbtrf, &
                xgbtrs => gpulu_sgbtrs, xgbsv => gpulu_sgbsv
    implicit none
    integer, parameter :: wp = c_float
    integer(c_int), parameter :: type_code = GPULU_FLOAT
contains
#include "one_type.inc"
end module cases_s

module cases_d
    use checks, xgetrf => gpulu_dgetrf, xgetrs => gpulu_dgetrs, xgetri => gpulu_dgetri, &
                xgesv => gpulu_dgesv, xgetrf_batched => gpulu_dgetrf_batched, &
                xgetrs_batched => gpulu_dgetrs_batched, xgetri_batched => gpulu_dgetri_batched, &
                xgesv_batched => gpulu_dgesv_batched, xgbtrf => gpulu_dgbtrf, &
                xgbtrs => gpulu_dgbtrs, xgbsv => gpulu_dgbsv
    implicit none
    integer, parameter :: wp = c_double
    integer(c_int), parameter :: type_code = GPULU_DOUBLE
contains
#include "one_type.inc"
end module cases_d

#undef ELEMENT
#undef AS_ELEMENT
#undef IS_COMPLEX
#define ELEMENT complex(wp)
#define AS_ELEMENT(x) cmplx(x, kind=wp)
#define IS_COMPLEX .true.

module cases_c
    use checks, xgetrf => gpulu_cgetrf, xgetrs => gpulu_cgetrs, xgetri => gpulu_cgetri, &
                xgesv => gpulu_cgesv, xgetrf_batched => gpulu_cgetrf_batched, &
                xgetrs_batched => gpulu_cgetrs_batched, xgetri_batched => gpulu_cgetri_batched, &
                xgesv_batched => gpulu_cgesv_batched, xgbtrf => gpulu_cgbtrf, &
                xgbtrs => gpulu_cgbtrs, xgbsv => gpulu_cgbsv
    implicit none
    integer, parameter :: wp = c_float
    integer(c_int), parameter :: type_code = GPULU_COMPLEX_FLOAT
contains
#include "one_type.inc"
end module cases_c

module cases_z
    use checks, xgetrf => gpulu_zgetrf, xgetrs => gpulu_zgetrs, xgetri => gpulu_zgetri, &
                xgesv => gpulu_zgesv, xgetrf_batched => gpulu_zgetrf_batched, &
                xgetrs_batched => gpulu_zgetrs_batched, xgetri_batched => gpulu_zgetri_batched, &
                xgesv_batched => gpulu_zgesv_batched, xgbtrf => gpulu_zgbtrf, &
                xgbtrs => gpulu_zgbtrs, xgbsv => gpulu_zgbsv
    implicit none
    integer, parameter :: wp = c_double
    integer(c_int), parameter :: type_code = GPULU_COMPLEX_DOUBLE
contains
#include "one_type.inc"
end module cases_z

module typed_cases
    use cases_s, only: run_s => run
    use cases_d, only: run_d => run
    use cases_c, only: run_c => run
    use cases_z, only: run_z => run
    implicit none
    private
    public :: typed_cases_run
contains
    subroutine typed_cases_run()
        call run_s()
        call run_d()
        call run_c()
        call run_z()
    end subroutine typed_cases_run
end module typed_cases
