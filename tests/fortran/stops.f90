! Makes the mistake that its argument names. stops.cmake checks how the program ends.
program stops
    use gpulu_mod
    use, intrinsic :: iso_c_binding, only: c_double, c_loc
    use, intrinsic :: ieee_arithmetic, only: ieee_value, ieee_quiet_nan
    implicit none

    character(len=20) :: mistake
    real, target :: a(3, 3)
    real :: b(3), not_an_integer
    real(c_double) :: rcond, bound
    integer :: ipiv(3), info, infos(1)

    a = 1
    b = 1
    call get_command_argument(1, mistake)
    select case (mistake)
    case ('shapes')
        call gpulu_gesv(a, b(:2), info=info)
    case ('singular')
        call gpulu_gesv(a, b)
    case ('singular_with_info')
        call gpulu_gesv(a, b, info=info)
    case ('nan_with_info')
        a(1, 1) = ieee_value(1.0, ieee_quiet_nan)
        call gpulu_gesv(a, b, info=info)
    case ('real_stat')
        call gpulu_gesv(a, b, stat=not_an_integer)
    case ('lapack')
        call gpulu_sgesv(3, 1, a, 3, ipiv, b, 3, info)
    case ('batched')
        call gpulu_sgetrf_batched(m=3, n=3, a=[c_loc(a)], lda=3, ipiv=ipiv, count=1)
    case ('batched_with_info')
        call gpulu_sgetrf_batched(m=3, n=3, a=[c_loc(a)], lda=3, ipiv=ipiv, info=infos, count=1)
    case ('batched_lda')
        call gpulu_sgetrf_batched(m=3, n=3, a=[c_loc(a)], lda=2, ipiv=ipiv, info=infos, count=1)
    case ('gesvx_inaccurate')
        call solve_nearly_singular(epsilon(1.0), rcond)
    case ('gesvx_with_reports')
        call solve_nearly_singular(epsilon(1.0), rcond, bound)
        call solve_nearly_singular(0.0, rcond, bound)
    case ('gesvx_singular')
        call solve_nearly_singular(0.0, forward_error=bound)
    case ('gesvx_nan')
        call solve_nearly_singular(ieee_value(1.0, ieee_quiet_nan), rcond, bound)
    end select
    print '(a)', 'went on'

contains

    ! Calls gpulu_gesvx, without stat, on the matrix [1, 1; 1, 1 + gap].
    subroutine solve_nearly_singular(gap, rcond, forward_error)
        real, intent(in) :: gap
        real(c_double), intent(out), optional :: rcond, forward_error
        type(gpulu_context) :: context
        type(gpulu_matrix) :: m, x
        a(2, 2) = 1 + gap
        call gpulu_context_borrow(context)
        call gpulu_matrix_wrap(m, context, a(:2, :2))
        call gpulu_matrix_create(x, context, GPULU_FLOAT, 2, 2)
        call gpulu_gesvx(m, m, x, rcond, forward_error)
        call gpulu_matrix_destroy(m)
        call gpulu_matrix_destroy(x)
        call gpulu_context_destroy(context)
    end subroutine solve_nearly_singular
end program stops
