function [X, rcond, forward_error, backward_error] = gpulu_gesvx(A, B)
%GPULU_GESVX Solve A*X = B, and say how far to trust X.
%   [X, RCOND, FORWARD_ERROR, BACKWARD_ERROR] = GPULU_GESVX(A, B) takes the same
%   input as GPULU_SOLVE. As LAPACK's gesvx does, it scales the rows and columns
%   of A, factors it with pivoting, refines X, and bounds its error. Each report
%   has one entry for each page of A, and is for that page's worst column:
%
%   RCOND           the reciprocal condition number of the scaled A
%   FORWARD_ERROR   an estimated bound on norm(x - true x, Inf) / norm(x, Inf)
%   BACKWARD_ERROR  max(abs(b - A*x) ./ (abs(A)*abs(x) + abs(b)))
%
%   If A is singular or holds NaN or Inf, X and both errors are NaN, and RCOND is
%   0 or NaN. That, or an RCOND below EPS, gives the same warning as INV. The
%   warning gpulu:inaccurate says that FORWARD_ERROR is 1 or more, or is NaN since
%   B or X is not finite.
%
%   See also GPULU_SOLVE, GPULU_SOLVE_REFINED.

    gpulu_internal.check_call('gpulu_gesvx', nargin, 2);
    [A, B, split, layout] = gpulu_internal.prepare_system('gpulu_gesvx', A, B);
    [X, rcond, forward_error, backward_error] = gpulu_mex('gesvx', A, B);
    if split
        % The real and imaginary parts were solved for apart, and their errors can add up.
        forward_error = sqrt(2) * forward_error;
    end

    % As the other calls' info: positive for a singular page, negative for a non-finite one.
    info = (rcond == 0 & isnan(backward_error)) - isnan(rcond);
    warn_if_bound_is_large(info, forward_error);
    gpulu_internal.warn_if_singular(info, rcond, class(A));
    X = gpulu_internal.restore_pages(gpulu_internal.join_parts(X, split), layout);
    rcond = gpulu_internal.per_page(rcond, size(A));
    forward_error = gpulu_internal.per_page(forward_error, size(A));
    backward_error = gpulu_internal.per_page(backward_error, size(A));
end

function warn_if_bound_is_large(info, bound)
% Warns once, about the first such page. Pages that failed are left to warn_if_singular.
    page = find(info == 0 & ~(bound < 1), 1);
    if ~isempty(page)
        warning('gpulu:inaccurate', ...
                '%s gave a solution that may have no correct digit: its error bound is %.1e.', ...
                gpulu_internal.page_name(info, page), bound(page));
    end
end
