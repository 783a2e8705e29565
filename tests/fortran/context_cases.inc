! Options, memory limits and the progress callback.
module context_cases
    use checks
    implicit none
    private
    public :: context_cases_run

    type, bind(c) :: history
        integer(c_int) :: calls = 0, backward_steps = 0, answer = 0
        real(c_double) :: last = 0
    end type history

contains

    subroutine context_cases_run()
        call options()
        call fallback_reason()
        call memory_limit()
        call progress()
        call gpulu_shutdown()
    end subroutine context_cases_run

    subroutine fill(a)
        real(dp), intent(out) :: a(:, :)
        integer :: i, j
        do j = 1, size(a, 2)
            do i = 1, size(a, 1)
                a(i, j) = uniform()
            end do
        end do
    end subroutine fill

    logical function solves(a, x, b)
        real(dp), intent(in) :: a(:, :), x(:, :), b(:, :)
        solves = all(abs(matmul(a, x) - b) < 30*size(a, 1)*epsilon(a)*maxval(abs(x)))
    end function solves

    subroutine options()
        integer(c_int), parameter :: settable(3) = [GPULU_OPTION_ALGORITHM, GPULU_OPTION_ASYNC, &
                                                    GPULU_OPTION_FAST_MATH]
        type(gpulu_context) :: context
        real(dp) :: a(50, 50), a0(50, 50)
        real(dp), target :: b(50, 1), b0(50, 1)
        integer :: i, value

        topic = 'options'
        call check(verify(gpulu_version(), '0123456789.') == 0 .and. len(gpulu_version()) >= 5, &
                   'version')
        call check(gpulu_status_string(GPULU_OK) /= gpulu_status_string(GPULU_SINGULAR) .and. &
                   gpulu_status_string(GPULU_SINGULAR) == gpulu_status_string(1_c_int64_t), 'text')
        call gpulu_context_create(context, GPULU_BACKEND_AUTO, device=-1)
        call check(gpulu_last_path(context) == 'none', 'no path yet')
        call gpulu_set_stream(context, 0_c_intptr_t)
        call fill(a0)
        call fill(b0)
        do i = 1, size(settable)
            call gpulu_set_option(context, settable(i), 1)
            call gpulu_get_option(context, settable(i), value)
            call check(value == 1, 'an option keeps its value')
            a = a0
            call gpulu_copy_bytes(c_loc(b), c_loc(b0), 8*size(b), context)
            call gpulu_gesv(a(50:1:-1, :), b(50:1:-1, :), context=context)
            call gpulu_synchronize(context)
            call check(solves(a0, b(50:1:-1, :), b0), 'gesv with the option')
        end do
        call check(any(gpulu_last_path(context) == ['native', 'cpu   ']), 'the path')
        call gpulu_context_destroy(context)
        call gpulu_context_destroy(context)
    end subroutine options

    ! There is a reason only where an automatic context wanted a GPU and found none.
    subroutine fallback_reason()
        type(gpulu_context) :: context
        character(len=8) :: backend
        logical :: fell_back

        topic = 'fallback reason'
        call get_environment_variable('GPULU_BACKEND', backend)
        call gpulu_context_create(context)
        fell_back = .not. on_gpu(context)
        if (backend == 'cpu') fell_back = .false.
        call check(len(gpulu_fallback_reason(context)) > 0 .eqv. fell_back, 'an automatic context')
        call gpulu_context_destroy(context)
        call gpulu_context_create(context, GPULU_BACKEND_CPU)
        call check(len(gpulu_fallback_reason(context)) == 0, 'the CPU was asked for')
        call gpulu_context_destroy(context)
    end subroutine fallback_reason

    subroutine memory_limit()
        type(gpulu_context) :: context
        real(dp), allocatable :: a(:, :), a0(:, :), b(:, :), b0(:, :)
        character(len=300) :: errmsg
        complex(dp) :: logdet
        integer(c_int64_t) :: limit, used
        integer :: n, stat

        topic = 'memory limit'
        call gpulu_context_create(context)
        n = merge(4096, 900, on_gpu(context))
        limit = 6_c_int64_t*n*n
        call gpulu_set_option(context, GPULU_OPTION_MEMORY_LIMIT, limit)
        allocate (a(n, n), a0(n, n), b(n, 1), b0(n, 1))
        call fill(a0)
        call fill(b0)

        a(:, :) = a0
        b(:, :) = b0
        call gpulu_gesv(a, b, context=context)
        call check(solves(a0, b, b0), 'a whole array')
        call check(index(gpulu_last_path(context), 'out-of-core') > 0, 'it streamed')
        a(:, :) = a0
        b(:, :) = b0
        call gpulu_gesv(a(n:1:-1, :), b(n:1:-1, :), context=context)
        call check(solves(a0, b(n:1:-1, :), b0), 'a reversed section')
        call check(index(gpulu_last_path(context), 'out-of-core') > 0, 'the section streamed')
        call gpulu_get_option(context, GPULU_OPTION_MEMORY_USED, used)
        call check(used >= 0 .and. used <= limit, 'memory used')

        a(:, :) = a0
        call gpulu_inverse(a, context=context)
        call check(solves(a0, matmul(a, b0), b0), 'an inverse')
        call check(index(gpulu_last_path(context), 'out-of-core') > 0, 'the inverse streamed')
        a(:, :) = a0
        call gpulu_inverse(a(n:1:-1, n:1:-1), context=context, logdet=logdet)
        call check(solves(a0, matmul(a, b0), b0), 'the inverse of a section, with logdet')
        call gpulu_context_destroy(context)

        call gpulu_context_create(context)
        call gpulu_set_option(context, GPULU_OPTION_MEMORY_LIMIT, 16*n)    ! too little to stream
        a(:, :) = a0
        call gpulu_inverse(a, context=context, stat=stat, errmsg=errmsg)
        call check_error(stat, errmsg, GPULU_OUT_OF_MEMORY, 'gpulu_inverse: needs ')
        call check(all(abs(a - a0) <= 0), 'an inverse that does not fit leaves a alone')
        logdet = 99
        call gpulu_inverse(a, context=context, stat=stat, errmsg=errmsg, logdet=logdet)
        call check_error(stat, errmsg, GPULU_OUT_OF_MEMORY, 'gpulu_inverse: needs ')
        call check(all(abs(a - a0) <= 0) .and. abs(logdet - 99) <= 0, 'and so with logdet')
        call batch_that_does_not_fit(context, n, a0, limit)
        call gpulu_inverse(a(:20, :20), context=context)
        call gpulu_inverse(a(:20, :20), context=context)
        call check(all(abs(a(:20, :20) - a0(:20, :20)) < 1e-9_dp), 'one that fits')
        call gpulu_context_destroy(context)
    end subroutine memory_limit

    subroutine batch_that_does_not_fit(context, n, a0, enough)
        type(gpulu_context), intent(in) :: context
        integer, intent(in) :: n
        real(dp), intent(in) :: a0(:, :)
        integer(c_int64_t), intent(in) :: enough
        real(dp), allocatable :: a(:, :, :)
        integer :: stat
        allocate (a(n, n, 2))
        a(:, :, 1) = a0
        a(:, :, 2) = a0
        call gpulu_inverse(a, context=context, stat=stat)
        call check(stat == GPULU_OUT_OF_MEMORY .and. all(abs(a(:, :, 1) - a0) <= 0), 'and a batch')
        call gpulu_set_option(context, GPULU_OPTION_MEMORY_LIMIT, enough)
        call gpulu_inverse(a(:20, :20, :), context=context)
        call check(solves(a0(:20, :20), matmul(a(:20, :20, 2), a0(:20, :1)), a0(:20, :1)), &
                   'a batch that fits')
    end subroutine batch_that_does_not_fit

    integer(c_int) function watch(fraction, user) bind(c)
        real(c_double), value :: fraction
        type(c_ptr), value :: user
        type(history), pointer :: seen
        call c_f_pointer(user, seen)
        seen%calls = seen%calls + 1_c_int
        if (fraction < seen%last) seen%backward_steps = seen%backward_steps + 1_c_int
        seen%last = fraction
        watch = seen%answer
    end function watch

    subroutine progress()
        integer, parameter :: n = 300
        type(gpulu_context) :: context
        type(history), target, save :: seen
        real(dp), allocatable :: a(:, :)
        integer :: ipiv(n), stat

        topic = 'progress'
        allocate (a(n, n))
        call fill(a)
        call gpulu_context_create(context)
        call gpulu_set_progress(context, watch, c_loc(seen))
        call gpulu_getrf(a, ipiv, context=context)
        call check(seen%calls >= 2 .and. seen%backward_steps == 0 .and. seen%last >= 1, 'it rises')
        seen = history(answer=1)
        call gpulu_getrf(a, ipiv, context=context, stat=stat)
        call check(stat == GPULU_CANCELLED, 'cancelled')
        seen = history(answer=1)
        call gpulu_set_progress(context)
        call fill(a)
        call gpulu_getrf(a, ipiv, context=context, stat=stat)
        call check(stat == GPULU_OK .and. seen%calls == 0, 'removed')
        call gpulu_context_destroy(context)
    end subroutine progress
end module context_cases
