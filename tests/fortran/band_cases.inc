! Band matrices, with LAPACK's argument lists and on handles.

    subroutine band_cases()
        type(gpulu_context) :: context
        call band_lists(9, 0, 0)
        call band_lists(20, 1, 1)
        call band_lists(30, 4, 2)
        call band_lists(3, 5, 4)
        call band_rectangles()
        call band_long_integers()
        call band_bad_arguments()
        call band_bad_matrices()
        call gpulu_context_create(context)
        call band_handles(context)
        call band_transfers(context)
        call band_errors(context)
        call gpulu_context_destroy(context)
    end subroutine band_cases

    ! A band of m rows, with NaN wherever `ab` holds no element of it.
    subroutine fill_band(ab, m, kl, ku)
        ELEMENT, intent(out) :: ab(:, :)
        integer, intent(in) :: m, kl, ku
        integer :: i, j
        ab = nan()
        do j = 1, size(ab, 2)
            do i = max(1, j - ku), min(m, j + kl)
                call fill(ab(kl + ku + 1 + i - j, j))
            end do
        end do
    end subroutine fill_band

    ! Whether `ab` and `ipiv` are LAPACK's band factors of `a`. Those differ from its dense factors
    ! in that a swap is not applied to the columns of L before it.
    logical function band_factors(a, ab, ipiv, kl, ku)
        ELEMENT, intent(in) :: a(:, :), ab(:, :)
        integer, intent(in) :: ipiv(:), kl, ku
        ELEMENT :: lu(size(a, 1), size(a, 2)), row(size(a, 2))
        integer :: i, j

        band_factors = .false.
        lu = 0
        do j = 1, size(a, 2)
            do i = max(1, j - kl - ku), min(size(a, 1), j + kl)
                lu(i, j) = ab(kl + ku + 1 + i - j, j)
            end do
        end do
        do i = 1, minval(shape(a))
            if (ipiv(i) < i .or. ipiv(i) > min(i + kl, size(a, 1))) return
            row = lu(i, :)
            lu(i, :i - 1) = lu(ipiv(i), :i - 1)
            lu(ipiv(i), :i - 1) = row(:i - 1)
        end do
        band_factors = factors(a, lu, ipiv)
    end function band_factors

    subroutine band_lists(n, kl, ku)
        integer, intent(in) :: n, kl, ku
        ELEMENT :: ab(2*kl + ku + 3, n), a(n, n), b(n + 1, 2), b0(n + 1, 2)
        integer :: ipiv(n), info, t

        call now('band lists')
        call fill_band(ab, n, kl, ku)
        a = from_band(ab, n, kl, ku)
        call fill(b0)
        b = b0
        info = -9
        call xgbsv(n, kl, ku, 2, ab, 2*kl + ku + 3, ipiv, b, n + 1, info)
        call check(info == 0 .and. solves(a, b(:n, :), b0(:n, :)), 'gbsv')
        call check(band_factors(a, ab, ipiv, kl, ku), 'the factors of gbsv')
        do t = 1, 3
            b = b0
            info = -9
            call xgbtrs('NtC'(t:t), n, kl, ku, 2, ab, 2*kl + ku + 3, ipiv, b, n + 1, info)
            call check(info == 0 .and. solves(a, b(:n, :), b0(:n, :), 'NTC'(t:t)), 'gbtrs')
        end do
        call check(all(is_nan(ab(2*kl + ku + 2:, :))), 'wrote below ab')
        call check(all(same(b(n + 1, :), b0(n + 1, :))), 'wrote below b')
    end subroutine band_lists

    subroutine band_rectangles()
        ELEMENT :: ab(8, 9), ab0(8, 9)
        integer :: ipiv(10), info, m

        call now('rectangular bands')
        do m = 6, 12, 6
            call fill_band(ab0, m, 2, 3)
            ab = ab0
            ipiv = -1
            call xgbtrf(m, 9, 2, 3, ab(1, 1), 8, ipiv, info)
            call check(info == 0 .and. band_factors(from_band(ab0, m, 2, 3), ab, ipiv, 2, 3), &
                       'gbtrf')
            call check(all(ipiv(min(m, 9) + 1:) == -1), 'wrote beyond the pivots')
        end do
    end subroutine band_rectangles

    subroutine band_long_integers()
        integer(c_int64_t), parameter :: n = 7, kl = 2, ku = 1, ldab = 6, one = 1
        ELEMENT :: ab(ldab, n), ab0(ldab, n), a(n, n), b(n, 1), b0(n, 1)
        integer(c_int64_t) :: ipiv(n), info(3)

        call now('bands with 64-bit integers')
        call fill_band(ab0, 7, 2, 1)
        a = from_band(ab0, 7, 2, 1)
        call fill(b0)
        info = -9
        ab = ab0
        b = b0
        call xgbsv(n, kl, ku, one, ab, ldab, ipiv, b, n, info(1))
        call check(solves(a, b, b0) .and. band_factors(a, ab, int(ipiv), 2, 1), 'gbsv')
        ab = ab0
        b = b0
        ipiv = -1
        call xgbtrf(n, n, kl, ku, ab, ldab, ipiv, info(2))
        call xgbtrs('T', n, kl, ku, one, ab, ldab, ipiv, b, n, info(3))
        call check(all(info == 0) .and. solves(a, b, b0, 'T'), 'gbtrf and gbtrs')

        call xgbtrf(n, n, huge(n), ku, ab, ldab, ipiv, info(1))
        call xgbtrf(n, n, 2**30*one, ku, ab, huge(n), ipiv, info(2))
        ipiv(1) = 2_c_int64_t**32 + 1
        call xgbtrs('N', n, kl, ku, one, ab, ldab, ipiv, b, n, info(3))
        call check(all(info == [-3, -6, -8]), 'integers beyond 32 bits')
    end subroutine band_long_integers

    subroutine band_bad_arguments()
        ELEMENT :: ab(4, 3), ab0(4, 3), b(3)
        integer :: ipiv(3), info(11)

        call now('bad arguments for bands')
        call fill(ab0)
        ab = ab0
        b = ab0(1, :)
        ipiv = [2, 3, 3]
        call xgbtrf(-1, 3, 1, 1, ab, 4, ipiv, info(1))
        call xgbtrf(3, -1, 1, 1, ab, 4, ipiv, info(2))
        call xgbtrf(3, 3, -1, 1, ab, 4, ipiv, info(3))
        call xgbtrf(3, 3, 1, -1, ab, 4, ipiv, info(4))
        call xgbtrf(3, 3, 1, 1, ab, 3, ipiv, info(5))
        call xgbtrf(0, 3, 1, 1, ab, 4, ipiv, info(6))
        call xgbtrf(3, 0, 1, 1, ab, 4, ipiv, info(7))
        call check(all(info(:7) == [-1, -2, -3, -4, -6, 0, 0]), 'gbtrf')

        call xgbtrs('X', 3, 1, 1, 1, ab, 4, ipiv, b, 3, info(1))
        call xgbtrs('N', -1, 1, 1, 1, ab, 4, ipiv, b, 3, info(2))
        call xgbtrs('N', 3, -1, 1, 1, ab, 4, ipiv, b, 3, info(3))
        call xgbtrs('N', 3, 1, -1, 1, ab, 4, ipiv, b, 3, info(4))
        call xgbtrs('N', 3, 1, 1, -1, ab, 4, ipiv, b, 3, info(5))
        call xgbtrs('N', 3, 1, 1, 1, ab, 3, ipiv, b, 3, info(6))
        call xgbtrs('N', 3, 1, 1, 1, ab, 4, [3, 2, 3], b, 3, info(7))
        call xgbtrs('N', 3, 1, 1, 1, ab, 4, [1, 1, 3], b, 3, info(8))
        call xgbtrs('N', 3, 1, 1, 1, ab, 4, [1, 2, 4], b, 3, info(9))
        call xgbtrs('N', 3, 1, 1, 1, ab, 4, ipiv, b, 2, info(10))
        call xgbtrs('N', 3, 1, 1, 0, ab, 4, [0, 0, 0], b, 3, info(11))
        call check(all(info == [-1, -2, -3, -4, -5, -7, -8, -8, -8, -10, 0]), 'gbtrs')

        call xgbsv(-1, 1, 1, 1, ab, 4, ipiv, b, 3, info(1))
        call xgbsv(3, -1, 1, 1, ab, 4, ipiv, b, 3, info(2))
        call xgbsv(3, 1, -1, 1, ab, 4, ipiv, b, 3, info(3))
        call xgbsv(3, 1, 1, -1, ab, 4, ipiv, b, 3, info(4))
        call xgbsv(3, 1, 1, 1, ab, 3, ipiv, b, 3, info(5))
        call xgbsv(3, 1, 1, 1, ab, 4, ipiv, b, 2, info(6))
        call xgbsv(0, 1, 1, 1, ab, 4, ipiv, b, 1, info(7))
        call check(all(info(:7) == [-1, -2, -3, -4, -6, -9, 0]), 'gbsv')
        call check(all(same(ab, ab0)) .and. all(same(b, ab0(1, :))) .and. all(ipiv == [2, 3, 3]), &
                   'nothing was changed')
    end subroutine band_bad_arguments

    subroutine band_bad_matrices()
        ELEMENT :: ab(4, 3), b(4)
        integer :: ipiv(3), info

        call now('a singular band')
        call fill_band(ab, 3, 1, 1)
        ab(:, 2) = 0
        b = 7
        call xgbsv(3, 1, 1, 1, ab, 4, ipiv, b, 3, info)
        call check(info == 2 .and. all(same(b, b(4))), 'gbsv')
        call xgbtrs('N', 3, 1, 1, 1, ab, 4, ipiv, b, 3, info)
        call check(info == 0 .and. all(is_nan(b(:3))) .and. .not. is_nan(b(4)), 'gbtrs gives NaN')

        call now('a band that is not finite')
        call fill_band(ab, 3, 1, 1)
        ab(4, 1) = nan()
        b = 7
        call xgbsv(3, 1, 1, 1, ab, 4, ipiv, b, 3, info)
        call check(info == 0 .and. all(is_nan(b(:3))), 'gbsv gives NaN')
    end subroutine band_bad_matrices

    ! An interleaved batch: member k is ab(k, :, :).
    subroutine band_handles(context)
        type(gpulu_context), intent(in) :: context
        integer, parameter :: n = 9, kl = 2, ku = 1, ldab = 6
        ELEMENT, target :: ab(3, ldab, n), b(n, 2, 3), inverse(n, n, 3)
        ELEMENT :: a(n, n, 3), b0(n, 2, 3)
        integer(c_int32_t), target :: kept(n, 3), active(3)
        real(dp), dimension(3) :: norm, norm_inf, rcond, log_abs, phase, re, im
        integer(c_int64_t) :: e(3)
        type(gpulu_matrix) :: lu, x, block
        integer :: ipiv(n, 3), info(3), rows, cols, count, k

        call now('band handles')
        do k = 1, 3
            call fill_band(ab(k, :, :), n, kl, ku)
            a(:, :, k) = from_band(ab(k, :, :), n, kl, ku)
        end do
        call fill(b0)
        b = b0
        call gpulu_matrix_wrap_band(lu, context, type_code, n, n, kl, ku, c_loc(ab), 3, 3*ldab, &
                                    count=3, stride=1)
        call gpulu_matrix_wrap(x, context, b)
        call gpulu_matrix_wrap(block, context, inverse)
        call gpulu_matrix_shape(lu, rows=rows, cols=cols, count=count)
        call check(rows == n .and. cols == n .and. count == 3, 'the shape is that of A')
        call gpulu_matrix_wrap_pivots(lu, kept)
        call gpulu_norm1(lu, norm)
        call gpulu_norm_inf(lu, norm_inf)
        call gpulu_gesv(lu, x)
        call gpulu_get_info(lu, info)
        call gpulu_get_pivots(lu, ipiv)
        call gpulu_logdet(lu, log_abs, phase)
        call gpulu_det(lu, re, im, e)
        call gpulu_rcond(lu, norm, rcond)
        call gpulu_getri_block(lu, 1, 1, block)
        call check(all(info == 0) .and. all(ipiv == kept), 'info and the kept pivots')
        do k = 1, 3
            call check(solves(a(:, :, k), b(:, :, k), b0(:, :, k)), 'gesv')
            call check(band_factors(a(:, :, k), ab(k, :, :), ipiv(:, k), kl, ku), 'the factors')
            call check(abs(norm(k)/maxval(sum(abs(a(:, :, k)), 1)) - 1) < 1e-5, 'norm1')
            call check(abs(norm_inf(k)/maxval(sum(abs(a(:, :, k)), 2)) - 1) < 1e-5, 'norm_inf')
            call check(is_logdet(a(:, :, k), cmplx(log_abs(k), phase(k), dp)), 'logdet')
            call check(is_logdet(a(:, :, k), log(cmplx(re(k), im(k), dp)*2.0_dp**e(k))), 'det')
            call check(solves(a(:, :, k), inverse(:, :, k), identity(n)), 'getri_block')
            rcond(k) = rcond(k)*norm(k)*maxval(sum(abs(inverse(:, :, k)), 1))
            call check(rcond(k) > 0.99 .and. rcond(k) < 10, 'rcond')
        end do

        call gpulu_matrix_destroy(lu)
        call gpulu_matrix_wrap_band(lu, context, type_code, n, n, kl, ku, c_loc(ab), 3, 3*ldab, &
                                    3, 1)
        active = [1_c_int32_t, 0_c_int32_t, 1_c_int32_t]
        b = b0
        call gpulu_set_pivots(lu, ipiv)
        call gpulu_set_active(lu, active)
        call gpulu_getrs(lu, x, 'C')
        call check(solves(a(:, :, 3), b(:, :, 3), b0(:, :, 3), 'C'), 'adopted factors')
        call check(all(same(b(:, :, 2), b0(:, :, 2))), 'a member outside the mask')
        call gpulu_matrix_destroy(block)
        call gpulu_matrix_destroy(x)
        call gpulu_matrix_destroy(lu)
    end subroutine band_handles

    ! Arrays have the shape of the storage, and elements the indices of A.
    subroutine band_transfers(context)
        type(gpulu_context), intent(in) :: context
        integer, parameter :: m = 9, n = 7, kl = 1, ku = 2, ldab = 5
        ELEMENT, target :: ab(ldab, n, 2)
        ELEMENT :: given(ldab, n, 2), copy(2*ldab, n, 2), a(m, n), value
        real(wp) :: re(2*ldab, n, 2), im(ldab, n, 2)
        type(gpulu_matrix) :: band
        type(c_ptr) :: address, second
        integer :: i, j, ld

        call now('band transfers')
        call fill(given)
        call gpulu_matrix_wrap_band(band, context, type_code, m, n, kl, ku, c_loc(ab), 1, ldab, &
                                    2, ldab*n)
        call gpulu_upload(band, given)
        call check(all(same(ab, given)), 'upload')
        call gpulu_download(band, copy(::2, :, :))
        call check(all(same(copy(::2, :, :), given)), 'download')
        call gpulu_download_split(band, re(::2, :, :), im)
        call check(all(abs(cmplx(re(::2, :, :), im, dp) - wide(given)) <= 0), 'download_split')
        ab = 0
        if (IS_COMPLEX) then
            call gpulu_upload_split(band, re(::2, :, :), im)
        else
            call gpulu_upload_split(band, re(::2, :, :))
        end if
        call check(all(same(ab, given)), 'upload_split')
        call gpulu_matrix_data(band, address, ld, 2)
        second = c_loc(ab(1, 1, 2))
        call check(c_associated(address, second) .and. ld == ldab, 'matrix_data')

        do j = 1, n
            do i = 1, m
                call gpulu_get_element(band, i, j, a(i, j), 2)
            end do
        end do
        call check(all(same(a, from_band(given(:, :, 2), m, kl, ku))), 'get_element')
        call fill(value)
        call gpulu_set_element(band, 8, 7, value, 2)
        given(kl + ku + 1 + 8 - 7, 7, 2) = value
        call check(all(same(ab, given)), 'set_element')
        value = 2
        call gpulu_scale(band, value)
        call check(all(same(from_band(ab(:, :, 1), m, kl, ku), &
                            2*from_band(given(:, :, 1), m, kl, ku))), 'scale')

        call gpulu_matrix_destroy(band)
        call gpulu_matrix_create(band, context, type_code, m, n)
        call gpulu_upload(band, a)
        call gpulu_get_element(band, 8, 7, value)
        call check(same(value, a(8, 7)), 'the variable of a band serves for a dense matrix')
        call gpulu_matrix_destroy(band)
    end subroutine band_transfers

    subroutine band_errors(context)
        type(gpulu_context), intent(in) :: context
        ELEMENT, target :: ab(4, 6), b(4)
        ELEMENT :: dense(6, 6)
        type(gpulu_matrix) :: band, other
        character(len=300) :: errmsg
        integer :: stat, ipiv(6)

        call now('band errors')
        errmsg = ''
        ab = 1
        dense = 1
        call gpulu_matrix_wrap_band(band, context, type_code, 6, 6, -1, 1, c_loc(ab), 1, 4, &
                                    stat=stat, errmsg=errmsg)
        call refused('gpulu_matrix_wrap_band: kl = -1')
        call gpulu_matrix_wrap_band(band, context, type_code, 6, 6, 1, 1.0, c_loc(ab), 1, 4, &
                                    stat=stat, errmsg=errmsg)
        call refused('ku is not a 32- or 64-bit integer')
        call gpulu_matrix_wrap_band(band, context, type_code, 6, 6, 1, 1, c_loc(ab), 1, 3, &
                                    stat=stat, errmsg=errmsg)
        call refused('col_step = 3 is less than 2 kl + ku + 1 = 4')
        call gpulu_matrix_wrap_band(band, context, type_code, 3, 3, 1, 1, c_loc(ab), 1, 4, 2, &
                                    stat=stat, errmsg=errmsg)
        call refused('a batch needs stride')

        call gpulu_matrix_wrap_band(band, context, type_code, 6, 6, 1, 1_c_int64_t, c_loc(ab), 1, 4)
        call gpulu_upload(band, dense, stat, errmsg)
        call refused('a has shape (6, 6) but the band storage of matrix has shape (4, 6)')
        call gpulu_download(band, dense(:3, :), stat, errmsg)
        call refused('a has shape (3, 6) but the band storage of matrix has shape (4, 6)')
        call gpulu_set_element(band, 6, 2, dense(1, 1), stat=stat, errmsg=errmsg)
        call refused('i = 6, j = 2 is outside the band of kl = 1 and ku = 1')
        call gpulu_matrix_view(other, band, 1, 1, 2, 2, stat, errmsg)
        call refused('needs a dense matrix')
        call gpulu_inverse(band, stat, errmsg)
        call refused('needs a dense matrix')
        call gpulu_matrix_wrap(other, context, b)
        call gpulu_gesv(band, other, stat, errmsg)
        call refused('b has shape (4, 1) but a has shape (6, 6)')
        ipiv = 6
        call gpulu_set_pivots(band, ipiv, stat, errmsg)
        call refused('= 6 is outside 1 to 2')

        ab(:, 5) = 0
        call gpulu_getrf(band, stat, errmsg)
        call check_error(stat, errmsg, GPULU_SINGULAR, 'the matrix is singular: pivot 5')
        call gpulu_get_pivots(band, ipiv(:4), stat, errmsg)
        call refused('it needs a column of at least 6 pivots')
        call gpulu_matrix_destroy(other)
        call gpulu_matrix_destroy(band)
    contains
        subroutine refused(text)
            character(len=*), intent(in) :: text
            call check_error(stat, errmsg, GPULU_INVALID_ARGUMENT, text)
        end subroutine refused
    end subroutine band_errors
