# Turns what the measuring programs other than gpulu_bench print into rows of the benchmark's CSV.
# Usage: awk -v header=CSV_HEADER -v gpu=NAME -v suite=SUITE [-v name=CASE -v order=N] -f rows.awk

function is_time(text) { return text ~ /^[0-9.]+(e[-+][0-9]+)?$/ && text + 0 > 0 }

# Prints a row for square matrices. The caller may have put more of its columns in `cell`.
function row(case_name, type, n, count, nrhs, ms, peer, peer_ms,    names, columns, i, text) {
    cell["suite"] = suite; cell["case"] = case_name; cell["type"] = type
    cell["rows"] = cell["cols"] = n
    if (!("ld" in cell))
        cell["ld"] = n
    cell["count"] = count; cell["nrhs"] = nrhs; cell["ms"] = ms; cell["gpu"] = gpu
    if (is_time(ms) && is_time(peer_ms)) {
        cell["peer"] = peer; cell["peer_ms"] = peer_ms
        cell["speedup"] = sprintf("%.5g", peer_ms / ms)
    }
    columns = split(header, names, ",")
    for (i = 1; i <= columns; i++)
        text = text (i > 1 ? "," : "") cell[names[i]]
    if (is_time(ms))
        print text
    split("", cell)
}

{ gsub(/[|*,:;]/, " ") }

# compare.py: call, type, order, count, PyTorch's ms, gpulu's, CuPy's, gpulu's, the speed-up.
suite == "python" && ($1 == "inv" || $1 == "solve") && NF == 9 {
    faster = $5 + 0 <= $7 + 0 ? 5 : 7
    row($1, $2, $3, $4, $1 == "solve", $(faster + 1), "PyTorch or CuPy", $faster)
}

# compare.py: "numpy.linalg.solve at n = 8000, in C order: 1407 ms, and 662 ms with the drop-in".
suite == "python" && $1 == "numpy.linalg.solve" {
    row("numpy-" tolower($7), "d", $5, 1, 1, $12, "NumPy", $9)
}

# frameworks.py: call, type, order, count, the peer, its ms, gpulu's, the speed-up.
suite == "frameworks" && $1 ~ /^(inv|solve)(_ex)?$/ && NF == 8 {
    row($1, $2, $3, $4, $1 ~ /^solve/, $7, $5, $6)
}

# neighbours_busy: "dgesv at n = 4096, in ms. By default, on an idle GPU: 6.22".
suite == "long-kernel" && $1 == "dgesv" {
    order = $5
    default_ms = $NF
}

# neighbours_busy: "33 of 132 multiprocessors held: gpulu 8.31, cuSOLVER 15.10".
suite == "long-kernel" && $4 == "multiprocessors" {
    if ($1 == 0)
        row("default", "d", order, 1, 1, default_ms, $8, $9)
    row($1 == 0 ? "idle" : $1 <= $3 / 4 ? "quarter" : "half", "d", order, 1, 1, $7, $8, $9)
}

# gpulu_arrangements: arrangement, call, type, order, count, right-hand sides, ms, the plain batch's
# ms, the ratio, the kernels.
suite == "arrangements" && $1 != "#" && NF >= 9 {
    cell["kernel"] = $10
    row($1 "-" $2, $3, $4, $5, $6, $7, "plain", $8)
}

# gpulu_bands: part, type, order, kl, ku, count, ms, TFLOP/s, peer, its ms, the speed-up, the kernels.
suite == "bands" && $1 != "#" && NF == 12 {
    cell["ld"] = 2 * $4 + $5 + 1; cell["tflops"] = $8; cell["kernel"] = $12
    row($1 "-" $4 "-" $5, $2, $3, $6, 1, $7, $9, $10)
}

# The kinetics examples: "ms for each step: 0.0480".
suite == "kinetics" && /^ms for each step/ { row(name, "d", 12, 100000, 1, $NF) }

# lapack_crossover: type, order, and for each of five calls the host's ms and the drop-in's.
suite == "lapack" && ($1 == "d" || $1 == "z") && NF == 12 {
    split("getrf getri getrs-one getrs-32 getrs-square", calls, " ")
    split("0 0 1 32 " $2, right_sides, " ")
    for (k = 1; k <= 5; k++)
        row(calls[k], $1, $2, 1, right_sides[k], $(2 * k + 2), "OpenBLAS", $(2 * k + 1))
}

# scalapack_benchmark logs each call. One that gpulu passed on is no measurement of gpulu.
suite == "scalapack" && /pzgetrf_ .* path=(host|cpu)/ { passed_on = 1 }

# scalapack_benchmark: "gpulu: 1.230 s cold, 0.760 s warm (best of 3), residual 1.25".
suite == "scalapack" && $1 == "gpulu" && $4 == "cold" {
    cold_ms = 1000 * $2
    warm_ms = 1000 * $5
    residual = $NF
}

# scalapack_benchmark: "ScaLAPACK: 20.600 s, residual 1.25".
suite == "scalapack" && $1 == "ScaLAPACK" && $3 == "s" {
    host_ms = 1000 * $2
    host_residual = $NF
}

END {
    if (suite == "scalapack" && !passed_on) {
        row(name "-cold", "z", order, 1, 0, cold_ms, "ScaLAPACK", host_ms)
        cell["residual"] = residual; cell["peer_residual"] = host_residual
        row(name "-warm", "z", order, 1, 0, warm_ms, "ScaLAPACK", host_ms)
    }
}
