! Ordinary arrays that point at far memory, as inside OpenACC's host_data or OpenMP's
! use_device_addr. The program crashes if the module touches one.

    subroutine run()
        call generic_calls('far block', 1, 6, 1)
        call generic_calls('far section', 11, 1, -2)
        call far_batch()
        call far_rank_4(1)
        call far_rank_4(2)
        call lapack_lists()
        call far_bands()
        call far_handles()
        call far_det()
        call far_gesvx()
        call far_pivots_of_a_batch()
        call far_lists(.true.)
        call far_lists(.false.)
    end subroutine run

    subroutine send(host, far)
        use far_memory
        ELEMENT, intent(in), target :: host(12, 12, 3)
        ELEMENT, pointer, intent(out) :: far(:, :, :)
        call c_f_pointer(far_copy(c_loc(host), c_sizeof(host)), far, shape(host))
    end subroutine send

    subroutine fetch(far, host)
        use far_memory
        ELEMENT, pointer, intent(in) :: far(:, :, :)
        ELEMENT, intent(out), target :: host(12, 12, 3)
        call far_fetch(c_loc(host), c_loc(far(1, 1, 1)), c_sizeof(host))
    end subroutine fetch

    ! Thirteen rows of -9: twelve pivots and an info in each column.
    subroutine make_integers(far)
        use far_memory
        integer, pointer, intent(out) :: far(:, :)
        integer, target :: host(13, 3)
        host = -9
        call c_f_pointer(far_copy(c_loc(host), size(host)*storage_size(host, c_size_t)/8), &
                         far, [13, 3])
    end subroutine make_integers

    subroutine fetch_integers(far, host)
        use far_memory
        integer, pointer, intent(in) :: far(:, :)
        integer, intent(out), target :: host(13, 3)
        call far_fetch(c_loc(host), c_loc(far(1, 1)), size(host)*storage_size(host, c_size_t)/8)
    end subroutine fetch_integers

    ! Each system is rows and columns i:j:s of a plane.
    subroutine generic_calls(what, i, j, s)
        character(len=*), intent(in) :: what
        integer, intent(in) :: i, j, s
        ELEMENT, dimension(12, 12, 3) :: a0, b0, a, b
        ELEMENT, pointer :: far_a(:, :, :), far_b(:, :, :)
        integer, pointer :: far(:, :)
        integer :: ints(13, 3), ipiv(6)

        call now(what)
        call fill(a0)
        call fill(b0)
        call send(a0, far_a)
        call send(b0, far_b)
        call make_integers(far)
        call gpulu_solve_refined(far_a(i:j:s, i:j:s, 1), b0(i:j:s, :2, 2), far_b(i:j:s, :2, 2), &
                                 iterations=far(13, 2))
        call gpulu_gesv(far_a(i:j:s, i:j:s, 1), far_b(i:j:s, :2, 1), far(i:j:s, 1), far(13, 1))
        b = b0
        call gpulu_getrs(far_a(i:j:s, i:j:s, 1), far(i:j:s, 1), b(:6, 1, 1), trans='C')
        call check(solves(a0(i:j:s, i:j:s, 1), b(:6, :1, 1), b0(:6, :1, 1), 'C'), 'b on the host')
        call gpulu_getrf(far_a(i:j:s, i:j:s, 2), ipiv)
        call gpulu_getri_block(far_a(i:j:s, i:j:s, 2), ipiv, 1, 3, far_b(i:j:s, :2, 3))
        call gpulu_getri(far_a(i:j:s, i:j:s, 2), ipiv, far(13, 3))
        call gpulu_inverse(far_a(i:j:s, i:j:s, 3))

        call fetch(far_a, a)
        call fetch(far_b, b)
        call fetch_integers(far, ints)
        call check(solves(a0(i:j:s, i:j:s, 1), b(i:j:s, :2, 1), b0(i:j:s, :2, 1)), 'gesv')
        call check(solves(a0(i:j:s, i:j:s, 1), b(i:j:s, :2, 2), b0(i:j:s, :2, 2)), 'refined')
        call check(factors(a0(i:j:s, i:j:s, 1), a(i:j:s, i:j:s, 1), ints(i:j:s, 1)), 'pivots')
        call check(ints(13, 1) == 0 .and. ints(13, 3) == 0 .and. ints(13, 2) /= -9, 'info')
        call check(inverts(a0(i:j:s, i:j:s, 2), a(i:j:s, i:j:s, 2)), 'getri')
        call check(is_part(b(i:j:s, :2, 3), a(i:j:s, i:j:s, 2), 1, 3), 'getri_block')
        call check(inverts(a0(i:j:s, i:j:s, 3), a(i:j:s, i:j:s, 3)), 'inverse')
        a(i:j:s, i:j:s, :) = a0(i:j:s, i:j:s, :)
        call check(all(same(a, a0)), 'wrote outside')
    end subroutine generic_calls

    subroutine far_batch()
        ELEMENT, dimension(12, 12, 3) :: a0, b0, b
        ELEMENT, pointer :: far_a(:, :, :), far_b(:, :, :)
        integer, pointer :: far(:, :)
        integer :: ints(13, 3), k

        call now('far batch')
        call fill(a0)
        call fill(b0)
        a0(:, 5, 2) = 0
        call send(a0, far_a)
        call send(b0, far_b)
        call make_integers(far)
        call gpulu_gesv(far_a, far_b(:, 4, :), far(:12, :), far(13, :))
        call fetch(far_b, b)
        call fetch_integers(far, ints)
        call check(all(ints(13, :) == [0, 5, 0]), 'info')
        do k = 1, 3, 2
            call check(solves(a0(:, :, k), b(:, 4:4, k), b0(:, 4:4, k)), 'gesv')
        end do
    end subroutine far_batch

    ! Matrices that are not evenly spaced, made of every s-th row and column.
    subroutine far_rank_4(s)
        use far_memory
        integer, intent(in) :: s
        ELEMENT, target :: a0(4, 4, 3, 2), a(4, 4, 3, 2)
        complex(dp), target :: logdet(3, 2)
        ELEMENT, pointer :: far_a(:, :, :, :)
        complex(dp), pointer :: far_logdet(:, :)
        integer, pointer :: far(:, :)
        integer :: ints(13, 3), ipiv(4, 1, 2), k, l

        call now('far rank 4')
        call fill(a0)
        logdet = 99
        call c_f_pointer(far_copy(c_loc(a0), c_sizeof(a0)), far_a, shape(a0))
        call c_f_pointer(far_copy(c_loc(logdet), c_sizeof(logdet)), far_logdet, shape(logdet))
        call make_integers(far)
        call gpulu_inverse(far_a(::s, ::s, :2, :), far(:2, :2), logdet=far_logdet(:2, :))
        call gpulu_getrf(far_a(::s, ::s, 3:, :), ipiv)
        call gpulu_getri(far_a(::s, ::s, 3:, :), ipiv)
        call far_fetch(c_loc(a), c_loc(far_a(1, 1, 1, 1)), c_sizeof(a))
        call far_fetch(c_loc(logdet), c_loc(far_logdet(1, 1)), c_sizeof(logdet))
        call fetch_integers(far, ints)
        call check(all(ints(:2, :2) == 0) .and. count(ints == 0) == 4, 'info')
        do l = 1, 2
            do k = 1, 3
                call check(inverts(a0(::s, ::s, k, l), a(::s, ::s, k, l)), 'inverse')
                if (k < 3) call check(is_logdet(a0(::s, ::s, k, l), logdet(k, l)), 'logdet')
            end do
        end do
    end subroutine far_rank_4

    subroutine lapack_lists()
        ELEMENT, dimension(12, 12, 3) :: a0, b0, a, b
        ELEMENT, pointer :: far_a(:, :, :), far_b(:, :, :)
        integer, pointer :: far(:, :)
        integer :: ints(13, 3), info

        call now('far LAPACK lists')
        call fill(a0)
        call fill(b0)
        a0(:, 1, 2) = 0
        call send(a0, far_a)
        call send(b0, far_b)
        call make_integers(far)
        call xgesv(12, 1, far_a, 12, far, far_b, 12, far(13, 1))
        call xgetrs('T', 12, 1, far_a(:, :, 1), 12, far(:, 1), far_b(:, 2, 1), 12, info)
        call xgetri(12, far_a, 12, far, far_b(:, 3, 1), 12, info)
        call xgetrf(12, 12, far_a(:, :, 2), 12, far(:, 2), far(13, 2))
        call xgetrs('N', 12, 1, far_a(:, :, 2), 12, far(:, 2), far_b(:, 4, 1), 12, info)
        call xgetrf(12, 12, far_a(:, :, 3), 11, far(:, 3), far(13, 3))

        call fetch(far_a, a)
        call fetch(far_b, b)
        call fetch_integers(far, ints)
        call check(all(ints(13, :) == [0, 1, -4]), 'info')
        call check(solves(a0(:, :, 1), b(:, 1:1, 1), b0(:, 1:1, 1)), 'gesv')
        call check(solves(a0(:, :, 1), b(:, 2:2, 1), b0(:, 2:2, 1), 'T'), 'getrs')
        call check(inverts(a0(:, :, 1), a(:, :, 1)) .and. nint(real(b(1, 3, 1))) == 12, 'getri')
        call check(all(is_nan(b(:, 4, 1))), 'getrs with a zero pivot')
    end subroutine lapack_lists

    ! Each plane of ab0 holds a band of order 12 in its first six rows.
    subroutine far_bands()
        integer, parameter :: kl = 2, ku = 1
        ELEMENT, dimension(12, 12, 3) :: ab0, b0, ab, b
        ELEMENT, pointer :: far_ab(:, :, :), far_b(:, :, :), far_copies(:, :, :)
        integer, pointer :: far(:, :)
        type(gpulu_context) :: context
        type(gpulu_matrix) :: lu, x
        integer :: ints(13, 3), by_lists(13, 3), k

        call now('far bands')
        call fill(ab0)
        call fill(b0)
        call send(ab0, far_ab)
        call send(b0, far_b)
        call make_integers(far)
        call xgbsv(12, kl, ku, 2, far_ab, 12, far, far_b, 12, far(13, 1))
        call xgbtrf(12, 12, kl, ku, far_ab(:, :, 2), 12, far(:, 2), far(13, 2))
        call xgbtrs('C', 12, kl, ku, 2, far_ab(:, :, 2), 12, far(:, 2), far_b(:, :, 2), 12, &
                    far(13, 3))
        call fetch(far_b, b)
        call fetch_integers(far, by_lists)
        call check(all(by_lists(13, :) == 0), 'info')
        call check(solves(from_band(ab0(:, :, 1), 12, kl, ku), b(:, :2, 1), b0(:, :2, 1)), 'gbsv')
        call check(solves(from_band(ab0(:, :, 2), 12, kl, ku), b(:, :2, 2), b0(:, :2, 2), 'C'), &
                   'gbtrf and gbtrs')

        call send(ab0, far_copies)
        call make_integers(far)
        call gpulu_context_create(context)
        call gpulu_matrix_wrap_band(lu, context, type_code, 12, 12, kl, ku, &
                                    c_loc(far_ab(1, 1, 1)), 1, 12, 3, 144)
        call gpulu_matrix_wrap(x, context, far_b(:, 3:4, :))
        call gpulu_upload(lu, far_copies(:6, :, :))
        call gpulu_gesv(lu, x)
        call gpulu_get_pivots(lu, far(:12, :))
        call gpulu_get_info(lu, far(13, :))
        call gpulu_download(lu, far_copies(7:, :, :))
        call gpulu_matrix_destroy(x)
        call gpulu_matrix_destroy(lu)
        call gpulu_context_destroy(context)
        call fetch(far_b, b)
        do k = 1, 3
            call check(solves(from_band(ab0(:, :, k), 12, kl, ku), b(:, 3:4, k), b0(:, 3:4, k)), &
                       'gesv on a handle')
        end do
        call fetch_integers(far, ints)
        call check(all(ints(:, :2) == by_lists(:, :2)), 'the pivots and info of a handle')
        call fetch(far_ab, ab)
        call fetch(far_copies, b)
        call check(all(same(b(7:, :, :), ab(:6, :, :))), 'download')
        call check(all(same(ab(7:, :, :), ab0(7:, :, :))), 'wrote below ab')
    end subroutine far_bands

    subroutine far_handles()
        use far_memory
        ELEMENT, dimension(12, 12, 3) :: a0, a
        ELEMENT, pointer :: far_a(:, :, :)
        real(dp), target :: norms(6)
        real(dp), pointer :: far_norms(:)
        type(gpulu_context) :: context
        type(gpulu_matrix) :: m

        call now('far handles')
        call fill(a0)
        a0(2, 2, 1) = 2
        call send(a0, far_a)
        norms = -1
        call c_f_pointer(far_copy(c_loc(norms), c_sizeof(norms)), far_norms, [6])
        call gpulu_context_borrow(context)
        call gpulu_matrix_wrap(m, context, far_a(:5, :5, :))
        call gpulu_scale(m, far_a(2, 2, 1))
        call gpulu_norm1(m, far_norms(::2))
        call far_fetch(c_loc(norms), c_loc(far_norms(1)), c_sizeof(norms))
        call check(all(norms(2::2) < 0), 'norm1 wrote between its results')
        call gpulu_norm_inf(m, far_norms(2::2))
        call gpulu_download(m, far_a(12:8:-1, 8:, :))
        call gpulu_matrix_destroy(m)
        call gpulu_context_destroy(context)

        call fetch(far_a, a)
        call far_fetch(c_loc(norms), c_loc(far_norms(1)), c_sizeof(norms))
        call check(all(same(a(12:8:-1, 8:, :), 2*a0(:5, :5, :))), 'scale and download')
        call check(all(abs(norms(::2) - 2*maxval(sum(abs(a0(:5, :5, :)), 1), 1)) < 1e-4_dp), &
                   'norm1')
        call check(all(abs(norms(2::2) - 2*maxval(sum(abs(a0(:5, :5, :)), 2), 1)) < 1e-4_dp), &
                   'norm_inf')
    end subroutine far_handles

    ! Member k is 2**k times the identity of order 12.
    subroutine far_det()
        use far_memory
        ELEMENT :: a(12, 12, 3)
        ELEMENT, pointer :: far_a(:, :, :)
        real(dp), target :: parts(3, 2)
        integer(c_int64_t), target :: powers(3, 3)
        real(dp), pointer :: far_parts(:, :)
        integer(c_int64_t), pointer :: far_powers(:, :)
        type(gpulu_context) :: context
        type(gpulu_matrix) :: m
        integer :: k

        call now('far det')
        do k = 1, 3
            a(:, :, k) = 2**k*identity(12)
        end do
        parts = -9
        powers = -9
        call send(a, far_a)
        call c_f_pointer(far_copy(c_loc(parts), c_sizeof(parts)), far_parts, shape(parts))
        call c_f_pointer(far_copy(c_loc(powers), c_sizeof(powers)), far_powers, shape(powers))
        call gpulu_context_borrow(context)
        call gpulu_matrix_wrap(m, context, far_a)
        call gpulu_getrf(m)
        call gpulu_det(m, far_parts(:, 1), exponent=far_powers(:, 1))
        call gpulu_det(m, far_parts(:, 1), far_parts(3:1:-1, 2), far_powers(3:1:-1, 2))
        call gpulu_matrix_destroy(m)
        call gpulu_context_destroy(context)

        call far_fetch(c_loc(parts), c_loc(far_parts(1, 1)), c_sizeof(parts))
        call far_fetch(c_loc(powers), c_loc(far_powers(1, 1)), c_sizeof(powers))
        call check(all(abs(parts(:, 1) - 0.5_dp) <= 0 .and. abs(parts(:, 2)) <= 0), 're and im')
        call check(all(powers == reshape([13, 25, 37, 37, 25, 13, -9, -9, -9], [3, 3])), 'exponent')
    end subroutine far_det

    subroutine far_gesvx()
        use far_memory
        ELEMENT, target :: a(12, 12, 3)
        ELEMENT, pointer :: far_a(:, :, :), far_x(:, :, :)
        real(dp), target :: reports(3, 3)
        real(dp), pointer :: far(:, :)
        type(gpulu_context) :: context
        type(gpulu_matrix) :: m, x

        call now('far gesvx')
        a = spread(4*identity(12), 3, 3)
        reports = -9
        call send(a, far_a)
        call send(a, far_x)
        call c_f_pointer(far_copy(c_loc(reports), c_sizeof(reports)), far, shape(reports))
        call gpulu_context_borrow(context)
        call gpulu_matrix_wrap(m, context, far_a)
        call gpulu_matrix_wrap(x, context, far_x)
        call gpulu_gesvx(m, m, x, far(:, 1), far(3:1:-1, 2), far(:, 3))
        call gpulu_matrix_destroy(m)
        call gpulu_matrix_destroy(x)
        call gpulu_context_destroy(context)

        call fetch(far_x, a)
        call far_fetch(c_loc(reports), c_loc(far(1, 1)), c_sizeof(reports))
        call check(all(same(a, spread(identity(12), 3, 3))), 'x')
        call check(all(abs(reports(:, 1) - 1) < 1e-5_dp), 'rcond')
        call check(all(reports(:, 2:) >= 0 .and. reports(:, 2:) < 100*epsilon(1.0_wp)), 'errors')
    end subroutine far_gesvx

    ! On a GPU, the pivots of a batch are checked and widened without leaving it.
    subroutine far_pivots_of_a_batch()
        use far_memory
        integer(c_int64_t), parameter :: bad(4) = [integer(c_int64_t) :: 0, 13, -1, &
                                                   2_c_int64_t**32 + 1]
        ELEMENT, dimension(12, 12, 3) :: a0, b0, b
        ELEMENT, pointer :: far_a(:, :, :), far_b(:, :, :)
        integer(c_int64_t), target :: ipiv8(13, 3)
        integer(c_int32_t), target :: ipiv4(12, 3)
        integer(c_int64_t), pointer :: far8(:, :)
        integer(c_int32_t), pointer :: far4(:, :)
        character(len=200) :: errmsg
        integer :: k, stat

        call now('far pivots of a batch')
        call fill(a0)
        call fill(b0)
        call send(a0, far_a)
        call send(b0, far_b)
        ipiv8 = -9
        call c_f_pointer(far_copy(c_loc(ipiv8), c_sizeof(ipiv8)), far8, shape(ipiv8))
        call gpulu_getrf(far_a, far8)
        call far_fetch(c_loc(ipiv8), c_loc(far8(1, 1)), c_sizeof(ipiv8))
        call check(all(ipiv8(:12, :) >= 1 .and. ipiv8(:12, :) <= 12), 'all 64 bits are written')
        call check(all(ipiv8(13, :) == -9), 'wrote in the spare row')
        ipiv4 = int(ipiv8(:12, :), c_int32_t)
        call c_f_pointer(far_copy(c_loc(ipiv4), c_sizeof(ipiv4)), far4, shape(ipiv4))

        call gpulu_getrs(far_a, far8, far_b(:, 1, :))
        call gpulu_getrs(far_a, far4, far_b(:, 2, :))
        call gpulu_getrs(far_a(:, :, 3:1:-1), far8(:, 3:1:-1), far_b(:, 3, 3:1:-1))
        call gpulu_getrs(far_a(:, :, 3:1:-1), far4(:, 3:1:-1), far_b(:, 4, 3:1:-1))
        do k = 1, size(bad)
            ipiv8(12, 3) = bad(k)
            call far_fetch(c_loc(far8(1, 1)), c_loc(ipiv8), c_sizeof(ipiv8))
            call gpulu_getrs(far_a, far8, far_b(:, 5, :), stat=stat, errmsg=errmsg)
            call check_error(stat, errmsg, GPULU_INVALID_ARGUMENT, 'is outside 1 to 12')
            if (k == size(bad)) exit    ! it does not fit in 32 bits
            ipiv4(12, 3) = int(bad(k), c_int32_t)
            call far_fetch(c_loc(far4(1, 1)), c_loc(ipiv4), c_sizeof(ipiv4))
            call gpulu_getrs(far_a, far4, far_b(:, 5, :), stat=stat, errmsg=errmsg)
            call check_error(stat, errmsg, GPULU_INVALID_ARGUMENT, 'is outside 1 to 12')
        end do

        call fetch(far_b, b)
        do k = 1, 3
            call check(solves(a0(:, :, k), b(:, :4, k), b0(:, :4, k)), 'getrs')
        end do
        call check(all(same(b(:, 5:, :), b0(:, 5:, :))), 'a refused call changed b')
    end subroutine far_pivots_of_a_batch

    ! The addresses of columns j onwards of the three planes, in far memory or on the host.
    subroutine make_list(far, j, is_far, host, list)
        use far_memory
        ELEMENT, pointer, intent(in) :: far(:, :, :)
        integer, intent(in) :: j
        logical, intent(in) :: is_far
        type(c_ptr), intent(out), target :: host(3)
        type(c_ptr), pointer, intent(out) :: list(:)
        integer :: k
        do k = 1, 3
            host(k) = c_loc(far(1, j, k))
        end do
        list => host
        if (is_far) call c_f_pointer(far_copy(c_loc(host), 3*c_sizeof(host(1))), list, [3])
    end subroutine make_list

    ! Members, pivots and info in far memory, with the lists on either side. Member 2 is singular.
    subroutine far_lists(is_far)
        use far_memory
        logical, intent(in) :: is_far
        ELEMENT, dimension(12, 12, 3) :: a0, b0, a, b, c
        ELEMENT, pointer :: far_a(:, :, :), far_b(:, :, :), far_c(:, :, :)
        type(c_ptr), target :: lists(3, 4)
        type(c_ptr), pointer :: as(:), bs(:), last_columns(:), cs(:)
        integer(c_int32_t), target :: ipiv(12, 3), info(3, 4)
        integer(c_int32_t), pointer :: far_ipiv(:, :), far_info(:, :)
        type(gpulu_context) :: context
        type(gpulu_matrix) :: lu
        integer :: k, stat

        call now(merge('far lists ', 'host lists', is_far))
        call fill(a0)
        call fill(b0)
        a0(:, 5, 2) = 0
        ipiv = -9
        info = -9
        call send(a0, far_a)
        call send(b0, far_b)
        call send(b0, far_c)
        call c_f_pointer(far_copy(c_loc(ipiv), c_sizeof(ipiv)), far_ipiv, shape(ipiv))
        call c_f_pointer(far_copy(c_loc(info), c_sizeof(info)), far_info, shape(info))
        call make_list(far_a, 1, is_far, lists(:, 1), as)
        call make_list(far_b, 1, is_far, lists(:, 2), bs)
        call make_list(far_b, 12, is_far, lists(:, 3), last_columns)
        call make_list(far_c, 1, is_far, lists(:, 4), cs)
        call gpulu_context_borrow(context)

        call xgetrf_batched(context, 12, 12, as, 12, far_ipiv, far_info(:, 1), 3)
        call xgetrs_batched(context, 'C', 12, 2, as, 12, far_ipiv, bs, 12, 3)
        call xgetri_batched(context, 12, as, 12, far_ipiv, cs, 12, far_info(:, 2), 3)
        call fetch_factors('getrf_batched')
        call renew()
        call xgesv_batched(context, 12, 1, as, 12, far_ipiv, last_columns, 12, far_info(:, 3), 3)
        call fetch_factors('gesv_batched')
        call renew()
        call gpulu_matrix_wrap_list(lu, context, type_code, 12, 12, as, 12)
        call gpulu_matrix_wrap_pivots(lu, far_ipiv, far_info(:, 4))
        call gpulu_getrf(lu, stat)
        call check(stat == GPULU_SINGULAR, 'the status on handles')
        call fetch_factors('handles')
        call gpulu_matrix_destroy(lu)
        call gpulu_context_destroy(context)

        call fetch(far_b, b)
        call fetch(far_c, c)
        call far_fetch(c_loc(info), c_loc(far_info(1, 1)), c_sizeof(info))
        call check(all(info(::2, :) == 0) .and. all(info(2, :) == 5), 'info')
        do k = 1, 3, 2
            call check(solves(a0(:, :, k), b(:, :2, k), b0(:, :2, k), 'C'), 'getrs_batched')
            call check(inverts(a0(:, :, k), c(:, :, k)), 'getri_batched')
            call check(solves(a0(:, :, k), b(:, 12:, k), b0(:, 12:, k)), 'gesv_batched')
        end do
        call check(all(is_nan(b(:, [1, 2, 12], 2))) .and. all(is_nan(c(:, :, 2))), 'NaN')
        call check(all(same(b(:, 3:11, :), b0(:, 3:11, :))), 'wrote outside')
    contains
        subroutine renew()
            ELEMENT, target :: copy(12, 12, 3)
            copy = a0
            ipiv = -9
            call far_fetch(c_loc(far_a(1, 1, 1)), c_loc(copy), c_sizeof(copy))
            call far_fetch(c_loc(far_ipiv(1, 1)), c_loc(ipiv), c_sizeof(ipiv))
        end subroutine renew

        subroutine fetch_factors(what)
            character(len=*), intent(in) :: what
            integer :: member
            call fetch(far_a, a)
            call far_fetch(c_loc(ipiv), c_loc(far_ipiv(1, 1)), c_sizeof(ipiv))
            do member = 1, 3
                call check(factors(a0(:, :, member), a(:, :, member), int(ipiv(:, member))), what)
            end do
        end subroutine fetch_factors
    end subroutine far_lists
