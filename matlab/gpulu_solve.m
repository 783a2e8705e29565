function X = gpulu_solve(A, B)
%GPULU_SOLVE Solve A*X = B on the GPU.
%   X = GPULU_SOLVE(A, B) is A\B for a full square matrix A. A and B are single
%   or double, real or complex, in any mix; X is single if either is. If A is
%   n-by-n-by-k and B is n-by-m-by-k, X(:,:,i) is A(:,:,i)\B(:,:,i).
%
%   Any number of dimensions may count the pages. Where A or B has size 1 in one of
%   them, its page serves all those of the other; such a page of A is factored once.
%
%   A singular or nearly singular matrix gives the same warning as INV. X is all
%   NaN if A is singular or holds NaN or Inf. A may be larger than the GPU.
%
%   The warning gpulu:inaccurate says that elimination was unstable, or that X
%   overflowed.
%
%   See also GPULU_DECOMPOSITION, GPULU_GESVX, GPULU_SOLVE_REFINED, MLDIVIDE.

    gpulu_internal.check_call('gpulu_solve', nargin, 2);
    [A, B, split, layout] = gpulu_internal.prepare_system('gpulu_solve', A, B);
    [X, info, rcond, growth] = gpulu_mex('solve', A, B);
    X = gpulu_internal.fill_pages(X, info ~= 0, NaN);
    gpulu_internal.warn_if_unstable(info, growth, size(A, 1));
    gpulu_internal.warn_if_overflowed(info, B, X);
    X = gpulu_internal.restore_pages(gpulu_internal.join_parts(X, split), layout);
    gpulu_internal.warn_if_singular(info, rcond, class(A));
end
