% Batches of any number of dimensions, and pages that serve several others.

%!function page = page_for(array, index)
%!    % The page that implicit expansion pairs with this index into dimensions 3 to 5.
%!    index = num2cell(min(index, size(array, 3:5)));
%!    page = array(:, :, index{:});
%!endfunction

%!test # each way in which the pages of A and B can pair, against \ and /
%! pairs = {[2, 3], [2, 3]; 1, 4; 4, 1; 1, [2, 3]; [2, 3], 1; [2, 1], [1, 3]; [1, 3], [2, 3]; ...
%!          [2, 1, 2], [2, 3]};
%! makers = all_types();
%! for row = 1:rows(pairs)
%!     % The types take turns. A real A with a complex B is among them.
%!     A = makers{1 + mod(row, 4)}([5, 5, pairs{row, 1}]);
%!     B = makers{1 + floor((8 - row) / 2)}([5, 2, pairs{row, 2}]);
%!     dA = gpulu_decomposition(A);
%!     solutions = {gpulu_solve(A, B), gpulu_solve_refined(A, B), gpulu_gesvx(A, B), dA \ B};
%!     from_right = permute(B, [2, 1, 3, 4]) / dA';
%!     pages = max(size(A, 3:5), size(B, 3:5));
%!     cellfun(@(X) assert(size(X, 1:6), [5, 2, pages, 1]), solutions);
%!     assert(size(from_right, 1:6), [2, 5, pages, 1]);
%!     for k = 1:prod(pages)
%!         index = cell2mat(nthargout(1:3, @ind2sub, pages, k));
%!         a = page_for(A, index);
%!         b = page_for(B, index);
%!         cellfun(@(X) assert_close(X(:, :, k), a \ b, cond(a, 1)), solutions);
%!         assert_close(from_right(:, :, k), b.' / a', cond(a, 1) + cond(a, Inf));
%!     end
%! end

%!test # every result has the dimensions of A, and the values that a 3-D batch gets
%! A = complex(randn(3, 3, 2, 1, 4), randn(3, 3, 2, 1, 4));
%! calls = {@gpulu_inv, 1; @gpulu_lu, 1; @gpulu_lu, 2; @gpulu_lu, 3; @gpulu_logdet, 2; ...
%!          @(A) gpulu_solve_refined(A, [1; 2; 3]), 3; @(A) gpulu_inv(gpulu_decomposition(A)'), 1; ...
%!          @(A) gpulu_logdet(gpulu_decomposition(A)), 2; @(A) rcond(gpulu_decomposition(A)'), 1; ...
%!          @(A) isIllConditioned(gpulu_decomposition(A)), 1; @(A) gpulu_gesvx(A, [1; 2; 3]), 4};
%! for call = calls'
%!     [results, flat] = deal(cell(1, call{2}));
%!     [results{:}] = call{1}(A);
%!     [flat{:}] = call{1}(A(:, :, :));
%!     cellfun(@(X, Y) assert(X, reshape(Y, [size(Y, 1:2), 2, 1, 4])), results, flat);
%! end

%!test # a shared page that fails spoils only the solutions that it serves
%! A = cat(4, 2 * eye(2), ones(2));
%! [identifier, X, message] = warning_of(@() gpulu_solve(A, ones(2, 1, 3)));
%! assert(X, cat(4, ones(2, 1, 3) / 2, NaN(2, 1, 3)));
%! assert(message, 'Matrix on page 2 is singular to working precision.');

%!test # one page against none
%! for solve = {@gpulu_solve, @gpulu_solve_refined, @gpulu_gesvx, @(A, B) gpulu_decomposition(A) \ B}
%!     assert(solve{1}(eye(2), zeros(2, 3, 0)), zeros(2, 3, 0));
%!     assert(solve{1}(zeros(2, 2, 0), ones(2, 3, 1, 4)), zeros(2, 3, 0, 4));
%! end
