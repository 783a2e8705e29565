% Bad input is an error with an identifier, and leaks nothing.

%!function assert_refused(identifier, call, varargin)
%!    used = gpulu_option('memory_used');
%!    caught = 'no error';
%!    try
%!        call(varargin{:});
%!    catch problem
%!        caught = problem.identifier;
%!    end
%!    assert(caught, ['gpulu:', identifier]);
%!    assert(gpulu_option('memory_used'), used);
%!endfunction

%!shared bad_arrays, dA
%! bad_arrays = {speye(2), 'sparse'; int32(eye(2)), 'invalidType'; true(2), 'invalidType'; ...
%!               ['ab'; 'cd'], 'invalidType'; {1, 2; 3, 4}, 'invalidType'; struct(), 'invalidType'; ...
%!               @sin, 'invalidType'}';
%! dA = gpulu_decomposition(eye(2));

%!test
%! for bad = bad_arrays
%!     assert_refused(bad{2}, @gpulu_lu, bad{1});
%!     assert_refused(bad{2}, @(B) mrdivide(B, dA), bad{1});
%! end
%! for bad = [bad_arrays, {ones(2, 3); 'notSquare'}, {ones(0, 3); 'notSquare'}]
%!     for call = {@gpulu_inv, @gpulu_logdet, @gpulu_decomposition}
%!         assert_refused(bad{2}, call{1}, bad{1});
%!     end
%!     assert_refused(bad{2}, @gpulu_solve, bad{1}, [1; 1]);
%!     assert_refused(bad{2}, @gpulu_solve_refined, bad{1}, [1; 1]);
%!     assert_refused(bad{2}, @gpulu_gesvx, bad{1}, [1; 1]);
%! end

%!test
%! mismatched = {ones(3, 1), ones(1, 2), [], ones(3, 1, 3)};
%! mismatched(2, :) = {'sizeMismatch'};
%! for bad = [bad_arrays, mismatched]
%!     assert_refused(bad{2}, @gpulu_solve, eye(2), bad{1});
%!     assert_refused(bad{2}, @gpulu_solve_refined, eye(2), bad{1});
%!     assert_refused(bad{2}, @gpulu_gesvx, eye(2), bad{1});
%!     assert_refused(bad{2}, @(B) dA \ B, bad{1});
%! end

%!test
%! assert_refused('sizeMismatch', @gpulu_solve, ones(2, 2, 3), ones(2, 1, 2));
%! assert_refused('sizeMismatch', @gpulu_solve, ones(2, 2, 2, 3), ones(2, 1, 6));
%! assert_refused('sizeMismatch', @() [1; 1] / dA);
%! assert_refused('invalidType', @() dA / eye(2));
%! assert_refused('invalidType', @() eye(2) \ dA);
%! assert_refused('notEnoughInputs', @gpulu_solve, eye(2));
%! for call = {@gpulu_inv, @gpulu_lu, @gpulu_logdet, @gpulu_option}
%!     assert_refused('notEnoughInputs', call{1});
%! end

%!error <gpulu_inv: A is 2x3, but must be square> gpulu_inv(ones(2, 3))
%!error <A is 2x2 and B is 2x1, but their columns must agree> [1; 1] / dA
%!error <gpulu_solve: A is 2x2 and B is 3x1, but> gpulu_solve(eye(2), ones(3, 1))

%!test
%! for name = {'limit', '', 3, {'backend'}, ['backend'; 'backend']}
%!     assert_refused('unknownOption', @gpulu_option, name{1});
%! end
%! for name = {'backend', 'memory_used', 'last_path', 'fallback_reason'}
%!     assert_refused('readOnlyOption', @gpulu_option, name{1}, 1);
%! end
%! for value = {-1, 0.5, NaN, Inf, 1i, [1, 2], [], '1', {1}}
%!     assert_refused('invalidArgument', @gpulu_option, 'memory_limit', value{1});
%! end
%! for value = {-2, 0.5, NaN, 2^31, single(2^31), [0, 1], '0'}
%!     assert_refused('invalidArgument', @gpulu_option, 'device', value{1});
%! end
%! assert_refused('invalidArgument', @gpulu_option, 'fast_math', 2);
%! for value = {2, -1, NaN, 'none', [], [false, false]}
%!     assert_refused('invalidArgument', @gpulu_option, 'pivoting', value{1});
%! end
%! assert(gpulu_option('pivoting'), true);
%! assert_refused('invalidArgument', @gpulu_option, 'memory_limit', 1);  % dA holds more
%! assert({gpulu_option('memory_limit'), gpulu_option('fast_math')}, {0, false});

%!test # every public function has help text that starts with its name
%! files = dir(fullfile(fileparts(which('gpulu_inv')), '*.m'));
%! assert(numel(files), 9);
%! for file = {files.name, 'gpulu_decomposition.m'}
%!     name = file{1}(1:end - 2);
%!     assert(strncmp(strtrim(get_help_text(name)), upper(name), numel(name)), name);
%! end
