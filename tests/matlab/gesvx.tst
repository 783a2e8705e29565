% gpulu_gesvx: its solution, its reports and its warnings.

%!function error = relative_error(X, exact)
%!    error = max(max(abs(X - exact), [], 1) ./ max(abs(X), [], 1), [], 2);
%!endfunction

%!test # rows in mixed units give no warning, and a small bound that holds
%! for make_A = all_types(), for make_X = all_types()
%!     % Small integers times powers of two, so that B is exact.
%!     A = 2 .^ (mod(17 * (1:30)', 81) - 40) .* (round(4 * make_A{1}(30)) + 64 * eye(30));
%!     exact = round(9 * make_X{1}(30, 2));
%!     B = A * exact;
%!     lastwarn('');
%!     [X, condition, bound, backward_error] = gpulu_gesvx(A, B);
%!     assert(lastwarn(), '');
%!     assert(class(X), class(B));
%!     assert(rcond(A) < 1e-18 && condition > 1e-3 && condition < 1);
%!     assert(relative_error(X, exact) <= bound && bound < 1000 * eps(class(X)));
%!     assert(bound > eps(class(X)) && backward_error < 4 * eps(class(X)));
%! end, end

%!test # each page has its own reports
%! gaps = reshape(2 .^ -[4, 14, 24, 40], 1, 1, 2, 2);
%! A = ones(2) - [0, 0; 0, 1] .* gaps;
%! [X, condition, bound] = gpulu_gesvx(A, sum(A, 2));
%! assert(X, ones(2, 1, 2, 2), 1e-3);
%! assert(condition, gaps / 4, -0.7);
%! assert(bound, 12 * eps ./ gaps, -0.7);

%!test # Wilkinson's matrix is solved, or has a large bound and a warning
%! for n = [60, 240]
%!     A = eye(n) - tril(ones(n), -1);
%!     A(:, n) = 1;
%!     exact = round(1000 * randn(n, 1));
%!     [identifier, out] = warning_of(@() nthargout(1:3, @gpulu_gesvx, A, A * exact));
%!     assert(relative_error(out{1}, exact) <= out{3});
%!     assert(out{3} < 1e-9 || ~isempty(identifier));
%! end

%!test # a bad page spoils no other, and is named
%! cases = {ones(2), 'Octave:singular-matrix', 0; [NaN, 0; 0, 1], 'Octave:nearly-singular-matrix', NaN};
%! for row = cases'
%!     A = cat(3, 2 * eye(2), row{1});
%!     [identifier, out, message] = warning_of(@() nthargout(1:4, @gpulu_gesvx, A, [1; 1]));
%!     assert({identifier, message(1:17)}, {row{2}, 'Matrix on page 2 '});
%!     assert(squeeze(out{1}), [0.5, NaN; 0.5, NaN]);
%!     assert([out{2}(:), out{3}(:), out{4}(:)], [1, 0, 0; row{3}, NaN, NaN], 1e-14);
%! end

%!test # a nearly singular matrix warns of its bound and of its rcond, and X is as computed
%! call = @() gpulu_gesvx([1, 1; 1, 1 + eps], [1; 1]);
%! [identifier, x] = warning_of(call);
%! assert({identifier, x}, {'Octave:nearly-singular-matrix', [1; 0]});
%! warning('off', 'Octave:nearly-singular-matrix', 'local');
%! [identifier, ~, message] = warning_of(call);
%! assert(identifier, 'gpulu:inaccurate');
%! assert(regexp(message, 'its error bound is \d') > 0);

%!test # there is no bound where B or X is not finite
%! for B = {[1; NaN], [1; Inf], [1; 1e300]}
%!     call = @() nthargout(2:3, @gpulu_gesvx, repmat(1e-300 * eye(2), 1, 1, 2), cat(3, [1; 1], B{1}));
%!     [identifier, out, message] = warning_of(call);
%!     assert({identifier, message(1:17)}, {'gpulu:inaccurate', 'Matrix on page 2 '});
%!     assert(out{1}(:), [1; 1], 1e-14);
%!     assert(isnan(out{2}(:)), [false; true]);
%! end

%!test # empty arrays
%! lastwarn('');
%! assert(nthargout(1:4, @gpulu_gesvx, 2 * eye(3), zeros(3, 0)), {zeros(3, 0), 1, 0, 0}, 1e-14);
%! assert(nthargout(1:4, @gpulu_gesvx, [], zeros(0, 2)), {zeros(0, 2), 1, 0, 0});
%! assert(nthargout(3, @gpulu_gesvx, zeros(2, 2, 0), [1; 1]), zeros(1, 1, 0));
%! assert(lastwarn(), '');
%! assert(warning_of(@() gpulu_gesvx(ones(2), zeros(2, 0))), 'Octave:singular-matrix');

%!test # it always pivots
%! guard = restored_option('pivoting', false);
%! assert(gpulu_gesvx([0, 1; 1, 0], [1; 2]), [2; 1]);

%!test # a page has to fit
%! guard = restored_option('memory_limit', 1e5);
%! fail('gpulu_gesvx(eye(300), ones(300, 1))', 'needs \d+ bytes');

%!error id=gpulu:notEnoughInputs gpulu_gesvx(1)
