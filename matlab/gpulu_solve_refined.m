function [X, backward_error, iterations] = gpulu_solve_refined(A, B)
%GPULU_SOLVE_REFINED Solve A*X = B by factoring in low precision and refining.
%   X = GPULU_SOLVE_REFINED(A, B) takes the same input as GPULU_SOLVE and is as
%   accurate. It is faster for a large matrix with few right-hand sides.
%
%   [X, BACKWARD_ERROR, ITERATIONS] = GPULU_SOLVE_REFINED(A, B) also returns, for
%   each page of A, the largest norm(b - A*x, Inf) / (norm(A, Inf) * norm(x, Inf))
%   over the columns, and the number of refinement steps. ITERATIONS is negative
%   if refinement did not converge and A was factored in full precision.
%
%   If A is singular or holds NaN or Inf, X is all NaN, with a warning. The
%   warning gpulu:inaccurate says that the backward error is large, or that X
%   overflowed. The condition number is estimated only where refinement did not
%   converge, so a nearly singular A may give no warning.
%
%   See also GPULU_SOLVE, GPULU_GESVX, GPULU_OPTION.

    gpulu_internal.check_call('gpulu_solve_refined', nargin, 2);
    [A, B, split, layout] = gpulu_internal.prepare_system('gpulu_solve_refined', A, B);
    [X, backward_error, iterations] = gpulu_mex('refine', A, B);
    iterations = double(iterations);
    [info, rcond, growth] = examine(A, iterations < 0);

    % NaN in one column of B hides the other columns' backward errors; the growth still tells.
    unknown = isnan(backward_error);
    gpulu_internal.warn_if_unstable(info, growth .* unknown, size(A, 1));
    warn_if_backward_error_is_large(backward_error, size(A, 1), class(A));
    gpulu_internal.warn_if_overflowed(info, B, X);
    gpulu_internal.warn_if_singular(info, rcond, class(A));
    X = gpulu_internal.restore_pages(gpulu_internal.join_parts(X, split), layout);
    backward_error = gpulu_internal.per_page(backward_error, size(A));
    iterations = gpulu_internal.per_page(iterations, size(A));
end

function [info, rcond, growth] = examine(A, chosen)
% Factors the chosen pages again, since the library does not keep the factors of a refined solve.
    info = zeros(size(chosen));
    rcond = ones(size(chosen));
    growth = zeros(size(chosen));
    if any(chosen(:))
        % These pages were solved with pivoting, whatever the option says.
        pivoting = gpulu_option('pivoting');
        restore = onCleanup(@() gpulu_option('pivoting', pivoting));
        gpulu_option('pivoting', true);
        [info(chosen), rcond(chosen), growth(chosen)] = gpulu_mex('examine', A(:, :, chosen));
    end
end

function warn_if_backward_error_is_large(backward_error, n, precision)
    [largest, worst] = max(backward_error(:));
    if largest > gpulu_internal.error_limit(n) * eps(precision) / 2
        warning('gpulu:inaccurate', '%s gave an inaccurate solution: its backward error is %.1e.', ...
                gpulu_internal.page_name(backward_error, worst), largest);
    end
end
