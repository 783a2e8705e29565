! gpulu_gesvx on handles.

    subroutine gesvx_cases()
        type(gpulu_context) :: context
        call gpulu_context_borrow(context)
        call gesvx_in_mixed_units(context)
        call gesvx_of_a_batch(context)
        call gpulu_context_destroy(context)
    end subroutine gesvx_cases

    ! The entries are small integers times powers of two, so b is exact.
    subroutine gesvx_in_mixed_units(context)
        type(gpulu_context), intent(in) :: context
        real(dp), parameter :: eps = epsilon(1.0_wp)
        ELEMENT, target :: a(20, 20), b(20), x(20)
        type(gpulu_matrix) :: m, rhs, solution
        real(dp) :: rcond, bound, backward_error, alone
        integer :: i, j, stat

        call now('gesvx in mixed units')
        a = 64*identity(20)
        do i = 1, 20
            a(i, :) = 2.0_wp**(4*i - 40)*(a(i, :) + [(real(mod(i*j + i, 7) - 3, wp), j=1, 20)])
        end do
        b = sum(a, 2)
        call gpulu_matrix_wrap(m, context, a)
        call gpulu_matrix_wrap(rhs, context, b)
        call gpulu_matrix_wrap(solution, context, x)
        call gpulu_gesvx(m, rhs, solution, rcond, bound, backward_error, stat)
        call check(stat == GPULU_OK .and. rcond > 0.01_dp .and. rcond < 1, 'rcond')
        call check(maxval(abs(x - 1)) <= bound .and. bound > eps .and. bound < 200*eps, 'bound')
        call check(backward_error >= 0 .and. backward_error < 4*eps, 'backward_error')
        call check(all(same(b, sum(a, 2))), 'a and b stay')
        call gpulu_gesvx(m, rhs, solution, forward_error=alone)
        call check(abs(alone - bound) <= 0, 'one report')
        x = 0
        call gpulu_gesvx(m, rhs, solution)
        call check(maxval(abs(x - 1)) <= bound, 'no report')
        call gpulu_matrix_destroy(rhs)
        call gpulu_matrix_destroy(solution)

        call gpulu_matrix_create(rhs, context, type_code, 20, 0)
        call gpulu_matrix_create(solution, context, type_code, 20, 0)
        call gpulu_gesvx(m, rhs, solution, alone, bound, backward_error)
        call check(abs(alone - rcond) < 0.01_dp*rcond .and. abs(bound) + abs(backward_error) <= 0, &
                   'no right-hand sides')
        call gpulu_matrix_destroy(m)
        call gpulu_matrix_destroy(rhs)
        call gpulu_matrix_destroy(solution)
    end subroutine gesvx_in_mixed_units

    subroutine gesvx_of_a_batch(context)
        type(gpulu_context), intent(in) :: context
        ELEMENT, target :: a(2, 2, 3), b(2, 1, 3), x(2, 1, 3)
        type(gpulu_matrix) :: m, rhs, solution
        real(dp) :: rcond(3), bound(6), backward_error(3)
        character(len=200) :: errmsg
        integer :: stat

        call now('gesvx of a batch')
        a = spread(2*identity(2), 3, 3)
        b = 1
        rcond = 99
        bound = 99
        call gpulu_matrix_wrap(m, context, a)
        call gpulu_matrix_wrap(rhs, context, b)
        call gpulu_matrix_wrap(solution, context, x)
        call gpulu_gesvx(m, rhs, solution, rcond(1), stat=stat, errmsg=errmsg)
        call check_error(stat, errmsg, GPULU_INVALID_ARGUMENT, 'gpulu_gesvx: rcond ')
        call gpulu_gesvx(m, rhs, solution, rcond, bound, stat=stat, errmsg=errmsg)
        call check_error(stat, errmsg, GPULU_INVALID_ARGUMENT, 'forward_error has shape (6)')
        call gpulu_gesvx(m, rhs, solution, rcond, backward_error=bound, stat=stat, errmsg=errmsg)
        call check_error(stat, errmsg, GPULU_INVALID_ARGUMENT, 'backward_error has shape (6)')
        call gpulu_gesvx(m, m, solution, rcond, stat=stat, errmsg=errmsg)
        call check_error(stat, errmsg, GPULU_INVALID_ARGUMENT, 'x has shape (2, 1, 3) but b has')
        call gpulu_gesvx(m, rhs, rhs, rcond, stat=stat, errmsg=errmsg)
        call check_error(stat, errmsg, GPULU_INVALID_ARGUMENT, 'overlap')
        call check(all(abs([rcond, bound] - 99) <= 0), 'a refused call wrote')

        a(:, :, 3) = 1
        a(2, 2, 3) = 1 + epsilon(1.0_wp)
        call gpulu_gesvx(m, rhs, solution, rcond, bound(::2), backward_error, stat, errmsg)
        call check_error(stat, errmsg, GPULU_INACCURATE, 'for matrix 3 of a may have no correct')
        call check(all(abs(x(:, 1, 1) - 0.5) <= 0 .and. abs(x(:, 1, 3) - [1.0, 0.0]) <= 0), 'x')
        call check(abs(rcond(1) - 1) < 1e-5_dp .and. rcond(3) < epsilon(1.0_wp)/2, 'rcond')
        call check(bound(1) < 1e-5_dp .and. bound(5) >= 1 .and. all(abs(bound(2::2) - 99) <= 0), &
                   'the bounds, in a section')

        a(:, :, 2) = 1
        call gpulu_gesvx(m, rhs, solution, rcond, bound(:3), backward_error, stat, errmsg)
        call check_error(stat, errmsg, GPULU_SINGULAR, 'gpulu_gesvx: matrix 2 of a is singular')
        call check(abs(rcond(2)) <= 0 .and. all(is_nan(x(:, 1, 2))) .and. &
                   .not. (bound(2) >= 0 .or. backward_error(2) >= 0), 'a singular member')
        call gpulu_solve_refined(m, rhs, solution, stat=stat, errmsg=errmsg)
        call check_error(stat, errmsg, GPULU_SINGULAR, 'refined: matrix 2 of a is singular')

        a(:, :, 2) = nan()
        call gpulu_gesvx(m, rhs, solution, rcond, stat=stat, errmsg=errmsg)
        call check_error(stat, errmsg, GPULU_NOT_FINITE, 'gpulu_gesvx: matrix 2 of a is not finite')
        call check(.not. rcond(2) >= 0 .and. all(is_nan(x(:, 1, 2))), 'a non-finite member')
        call gpulu_matrix_destroy(m)
        call gpulu_matrix_destroy(rhs)
        call gpulu_matrix_destroy(solution)
    end subroutine gesvx_of_a_batch
