function value = gpulu_option(name, new_value)
%GPULU_OPTION Read or set an option of gpulu.
%   VALUE = GPULU_OPTION(NAME) reads an option.
%   OLD = GPULU_OPTION(NAME, VALUE) sets it, and returns what it was.
%
%   'device'        The GPU for later calls, as CUDA numbers it: from 0, where
%                   GPUDEVICE counts from 1. -1, the default, is CUDA's current one.
%                   A GPULU_DECOMPOSITION stays on the GPU that factored it.
%   'memory_limit'  Bytes of GPU memory that gpulu may hold; 0, the default, for
%                   whatever is free. A larger matrix streams through the GPU.
%   'fast_math'     true allows faster products that round differently.
%   'pivoting'      false factors without exchanging rows; the default is true. A zero
%                   pivot is then the error gpulu:zeroPivot, and unstable factors give
%                   the warning gpulu:inaccurate. GPULU_SOLVE_REFINED pivots if it must,
%                   and GPULU_GESVX always does.
%   'backend'       Read-only: 'cuda' or 'cpu'.
%   'fallback_reason'
%                   Read-only: why there is no GPU to use. Empty if there is one,
%                   or if GPULU_BACKEND asked for the CPU.
%   'memory_used'   Read-only: bytes held, by decompositions and as workspace.
%   'last_path'     Read-only: how the last factorization, solve or inverse ran.
%
%   'memory_limit', 'fast_math' and 'pivoting' carry over to a newly chosen device. The
%   read-only options describe the chosen one.
%
%   CLEAR ALL and CLEAR MEX free the workspace and restore the defaults, unless a
%   GPULU_DECOMPOSITION is still alive.
%
%   See also GPULU_SOLVE, GPULU_SOLVE_REFINED.

    gpulu_internal.check_call('gpulu_option', nargin, 1);
    numbers = struct('backend', 0, 'memory_limit', 3, 'fast_math', 4, 'memory_used', 5, ...
                     'pivoting', 6);  % gpulu.h
    names = [fieldnames(numbers)', {'device', 'last_path', 'fallback_reason'}];
    if isa(name, 'string')
        name = char(name);
    end
    if ~ischar(name) || ~isrow(name) || ~any(strcmp(name, names))
        error('gpulu:unknownOption', 'gpulu_option: the name must be one of %s', ...
              strjoin(names, ', '));
    end

    if strcmp(name, 'device')
        old = gpulu_mex('device');
    elseif strcmp(name, 'last_path')
        old = gpulu_mex('path');
    elseif strcmp(name, 'fallback_reason')
        old = gpulu_mex('reason');
    else
        old = gpulu_mex('get', numbers.(name));
    end
    if strcmp(name, 'backend')
        backends = {'cuda', 'cpu'};
        old = backends{old};
    elseif strcmp(name, 'fast_math')
        old = old ~= 0;
    elseif strcmp(name, 'pivoting')
        old = old == 0;  % GPULU_PIVOTING_PARTIAL
    end

    if nargin == 2
        check_value(name, new_value);
        new_value = full(double(new_value));
        if strcmp(name, 'device')
            gpulu_mex('choose_device', new_value);
        elseif strcmp(name, 'pivoting')
            gpulu_mex('set', numbers.pivoting, 1 - new_value);
        else
            gpulu_mex('set', numbers.(name), new_value);
        end
    end
    if nargin == 1 || nargout == 1
        value = old;
    end
end

function check_value(name, value)
    smallest = 0;
    switch name
        case 'device'
            smallest = -1;
            largest = double(intmax('int32'));
            rule = 'a CUDA device number, from 0, or -1 for the current device';
        case 'memory_limit'
            largest = flintmax();
            rule = 'a whole number of bytes, or 0 for no limit';
        case {'fast_math', 'pivoting'}
            largest = 1;
            rule = 'true or false';
        otherwise
            error('gpulu:readOnlyOption', 'gpulu_option: %s cannot be set', name);
    end
    is_number = (isnumeric(value) || islogical(value)) && isscalar(value) && isreal(value);
    if ~(is_number && double(value) >= smallest && double(value) <= largest && ...
         double(value) == fix(double(value)))
        error('gpulu:invalidArgument', 'gpulu_option: %s must be %s', name, rule);
    end
end
