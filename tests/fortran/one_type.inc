! The cases of CASES for one element type, with the checks that need that type.

#include CASES

    subroutine now(what)
        character(len=*), intent(in) :: what
        topic = 'sdcz'(type_code + 1:type_code + 1)//', '//what
    end subroutine now

    impure elemental subroutine fill(x)
        ELEMENT, intent(out) :: x
        complex(dp) :: z
        z = uniform()
        z = z + (0, 1)*uniform()
        x = AS_ELEMENT(z)
    end subroutine fill

    elemental complex(dp) function wide(x)
        ELEMENT, intent(in) :: x
        wide = cmplx(x, kind=dp)
    end function wide

    elemental logical function same(x, y)
        ELEMENT, intent(in) :: x, y
        same = abs(x - y) <= 0
    end function same

    elemental logical function is_nan(x)
        ELEMENT, intent(in) :: x
        is_nan = .not. abs(x) >= 0
    end function is_nan

    function nan() result(x)
        use, intrinsic :: ieee_arithmetic, only: ieee_value, ieee_quiet_nan
        ELEMENT :: x
        x = ieee_value(1.0_wp, ieee_quiet_nan)
    end function nan

    function identity(n) result(a)
        integer, intent(in) :: n
        ELEMENT :: a(n, n)
        integer :: i
        a = 0
        do i = 1, n
            a(i, i) = 1
        end do
    end function identity

    ! The m-row matrix that `ab` holds in LAPACK's band storage.
    function from_band(ab, m, kl, ku) result(a)
        ELEMENT, intent(in) :: ab(:, :)
        integer, intent(in) :: m, kl, ku
        ELEMENT :: a(m, size(ab, 2))
        integer :: i, j
        a = 0
        do j = 1, size(ab, 2)
            do i = max(1, j - ku), min(m, j + kl)
                a(i, j) = ab(kl + ku + 1 + i - j, j)
            end do
        end do
    end function from_band

    logical function solves(a, x, b, trans)
        ELEMENT, intent(in) :: a(:, :), x(:, :), b(:, :)
        character, intent(in), optional :: trans
        complex(dp) :: op(size(a, 1), size(a, 2))
        op = wide(a)
        if (present(trans)) then
            if (trans /= 'N') op = transpose(op)
            if (trans == 'C') op = conjg(op)
        end if
        solves = small_residual(op, wide(x), wide(b), real(epsilon(1.0_wp), dp))
    end function solves

    logical function inverts(a, x)
        ELEMENT, intent(in) :: a(:, :), x(:, :)
        inverts = solves(x, a, identity(size(a, 1)))
    end function inverts

    ! Whether `lu` and `ipiv` are LAPACK's factors of `a`, of any shape.
    logical function factors(a, lu, ipiv)
        ELEMENT, intent(in) :: a(:, :), lu(:, :)
        integer, intent(in) :: ipiv(:)
        complex(dp) :: l(size(a, 1), minval(shape(a))), u(minval(shape(a)), size(a, 2))
        complex(dp) :: swapped(size(a, 1), size(a, 2)), row(size(a, 2))
        integer :: k

        factors = .false.
        swapped = wide(a)
        l = 0
        u = 0
        do k = 1, size(u, 1)
            if (ipiv(k) < k .or. ipiv(k) > size(a, 1)) return
            row = swapped(k, :)
            swapped(k, :) = swapped(ipiv(k), :)
            swapped(ipiv(k), :) = row
            l(k, k) = 1
            l(k + 1:, k) = wide(lu(k + 1:, k))
            u(k, k:) = wide(lu(k, k:))
        end do
        factors = small_residual(l, u, swapped, real(epsilon(1.0_wp), dp))
    end function factors

    ! Whether `logdet` is ln|det a| + i arg(det a), by elimination in double precision.
    logical function is_logdet(a, logdet)
        ELEMENT, intent(in) :: a(:, :)
        complex(dp), intent(in) :: logdet
        complex(dp) :: u(size(a, 1), size(a, 1)), row(size(a, 1)), expected
        integer :: i, k

        u = wide(a)
        expected = 0
        do k = 1, size(u, 1)
            i = k - 1 + maxloc(abs(u(k:, k)), 1)
            row = u(i, :)
            u(i, :) = u(k, :)
            expected = expected + log(merge(row(k), -row(k), i == k))
            do i = k + 1, size(u, 1)
                u(i, :) = u(i, :) - u(i, k)/row(k)*row
            end do
        end do
        is_logdet = abs(exp(logdet - expected) - 1) < sqrt(epsilon(1.0_wp)) .and. &
                    abs(aimag(logdet)) <= acos(-1.0_dp)
    end function is_logdet

    ! Whether `part` is, to within rounding, the block of `x` that starts at (i, j).
    logical function is_part(part, x, i, j)
        ELEMENT, intent(in) :: part(:, :), x(:, :)
        integer, intent(in) :: i, j
        is_part = all(abs(part - x(i:i + size(part, 1) - 1, j:j + size(part, 2) - 1)) <= &
                      sqrt(epsilon(1.0_wp))*maxval(abs(x)))
    end function is_part
