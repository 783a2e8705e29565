# The generated tables and sentences of the README and the docs. results.awk runs it.

# ---- The kinds of line ----

# A line for each size, and a column for each type.
function put_times(label, cases, peers,    k) {
    choose(cases, peers)
    for (k = 1; k <= chosen_count; k++)
        put(label shape(chosen[k]), field(chosen[k], "type"), timing(chosen[k]))
}

# One line that sums up several cases.
function put_summary(label, cases, peers,    line, peer) {
    if (!choose(cases, peers))
        return
    peer = peers
    if (sub(/\|/, " and ", peer))
        peer = "the faster of " peer
    line = label SUBSEP peers
    put(line, "peer", peer)
    put(line, "n", order_range())
    put(line, "mean speed-up", "**" mean_speedup() "**")
    put(line, "least (type, n)", least_speedup())
    put(line, "residual ratio", residual_ratio())
}

# One line of the README's table.
function put_headline(label, cases, peers, peer_name,    line) {
    if (!choose(cases, peers))
        return
    line = label ", n = " order_range() SUBSEP peers
    put(line, "peer", peer_name)
    put(line, "mean speed-up", "**" mean_speedup() "**")
    put(line, "least", chosen_count > 1 ? times(speedup(extreme("speedup", -1))) : "one case")
}

# The smallest order at which gpulu on the GPU was no slower than the peer.
function put_crossings(label, cases, peers, types,    t, k, r, least) {
    for (t = 1; t <= length(types); t++) {
        choose(cases ":" substr(types, t, 1), peers)
        least = "none"
        for (k = 1; k <= chosen_count; k++) {
            r = chosen[k]
            if (field(r, "ms") + 0 <= field(r, "peer_ms") + 0 &&
                (least == "none" || field(r, "rows") + 0 < least))
                least = field(r, "rows") + 0
        }
        put(label, substr(types, t, 1), least)
    }
}

function errors(r, prefix) {
    return sprintf("%.0e / %.0e", field(r, prefix "backward_error"), field(r, prefix "forward_error"))
}

# ---- The sections ----

function gpu_names(    r, seen, names) {
    for (r = 1; r <= count; r++)
        if (!seen[field(r, "gpu")]++)
            names = names (names == "" ? "" : " and ") field(r, "gpu")
    return names
}

function readme(    r, single) {
    put_headline("Factoring one matrix (getrf)", "getrf:square", "cuSOLVER", "cuSOLVER")
    put_headline("Factoring one matrix (getrf)", "magma", "MAGMA", "MAGMA")
    put_headline("Inverting one matrix", "inverse", "cuSOLVER", "cuSOLVER")
    put_headline("Solving with a factored matrix (getrs) for one right-hand side", "getrs:one",
                 "cuSOLVER", "cuSOLVER")
    put_headline("Solving a boundary-element system in mixed precision", "refined:sphere",
                 "cuSOLVER|IRS", "the faster of cuSOLVER's plain and refined solves")
    put_headline("Solving a system in host memory, copies included", "host:large", "cuSOLVER",
                 "cuSOLVER")
    put_headline("Factoring, solving or inverting a batch of matrices of doubles", "table",
                 "MAGMA|cuBLAS", "the faster of MAGMA and cuBLAS")
    put_headline("Solving batches of band matrices", "bands:magma-[0-9][0-9]?-[0-9]*", "MAGMA", "MAGMA")
    put_headline("Python's `inv` and `solve` on GPU arrays", "python", "PyTorch or CuPy",
                 "the faster of PyTorch and CuPy")
    put_headline("The same, forward and backward", "frameworks:(inv|solve)", "PyTorch", "PyTorch")
    put_headline("The same, forward and backward", "frameworks:(inv|solve)", "JAX", "JAX, under `jit`")
    put_headline("Factoring in an MPI program (pzgetrf) with one GPU", "scalapack:one-worker-warm",
                 "ScaLAPACK", "ScaLAPACK on 16 cores")
    print_table("work on an " gpu_names())
    if (choose("dropin:gesv", "cuSOLVER"))
        single = mean_speedup()
    if (choose("dropin:batch-(gesv|inverse)", "cuBLAS"))
        printf "\nUnder the drop-in, an unchanged program factors and solves one matrix %s as fast as " \
               "with cuSOLVER, and solves or inverts a batch %s as fast as with cuBLAS.\n", single,
               mean_speedup()
    if (choose("getrf:square:.:32768", "cuSOLVER"))
        printf "\nThe lead in getrf narrows as n grows, since both libraries then spend their " \
               "time in gemm: at n = 32768 it is %s to %s.\n",
               times(speedup(extreme("speedup", -1))), times(speedup(extreme("speedup", 1)))
    if (choose("noswap:sphere", "unpivoted cuSOLVER")) {
        r = extreme("speedup", -1)
        printf "On a matrix that needs no row swap, cuSOLVER can be told not to pivot, while gpulu " \
               "by default proves that none is needed. gpulu's speed-up is then %s on average, and " \
               "%s at worst, at n = %d.\n", mean_speedup(), times(speedup(r)), field(r, "rows")
    }
}

function getrf(    types, t, rate) {
    put_times("", "getrf", "cuSOLVER")
    print_table("n; peer cuSOLVER")
    if (choose("getrf:square", "cuSOLVER"))
        printf "\nFor n = %s the mean speed-up is %s, and the residual ratio %s. From n = 8192 up, " \
               "workspace is at most %s of the matrix.\n", order_range(), mean_speedup(),
               residual_ratio(), workspace_share()
    split("s d", types, " ")
    for (t = 1; t <= 2; t++) {
        rate = choose("gemm:update:" types[t], "") ? field(chosen[1], "tflops") : 0
        if (rate > 0 && choose("getrf:square:" types[t] ":32768", "cuSOLVER"))
            printf "In %s, getrf at n = 32768 reaches %.0f%% of the %s TFLOP/s of `gemm:update`.\n",
                   types[t], 100 * field(chosen[1], "tflops") / rate, figure(rate)
    }
}

function shapes() {
    put_times("", "awkward|shapes", "cuSOLVER")
    print_table("size; peer cuSOLVER")
}

function other_peers() {
    put_summary("getrf", "magma", "MAGMA")
    put_summary("getrf on the public matrices", "files", "cuSOLVER")
    put_summary("getrf that needs no swap", "noswap:sphere", "cuSOLVER")
    put_summary("getrf that needs no swap", "noswap:sphere", "unpivoted cuSOLVER")
    put_summary("getrf with `GPULU_PIVOTING_NONE`", "nopivot:sphere", "unpivoted cuSOLVER")
    print_table("work")
}

function inverse() {
    put_summary("getrf and getri", "inverse", "cuSOLVER")
    put_summary("getrs, 1 right-hand side", "getrs:one", "cuSOLVER")
    put_summary("getrs, 16 right-hand sides", "getrs:sixteen", "cuSOLVER")
    put_summary("getrs, n right-hand sides", "getrs:square", "cuSOLVER")
    print_table("work")
    if (choose("inverse", "cuSOLVER"))
        print "\nFrom n = 8192 up, the inverse's workspace is at most " workspace_share() " of the matrix."
    if (choose("block:corner:z", "getrs"))
        print "In z at n = " shape(chosen[1]) ", `gpulu_getri_block` gives the top left 18 × 18 block " \
              "at " times(speedup(chosen[1])) " the speed of `gpulu_getrs` with 18 columns."
    if (choose("block:whole:z", "getri"))
        print "It gives the whole inverse, out of place, at " times(speedup(chosen[1])) \
              " the speed of `gpulu_getri`."
}

function profiles(    names, p) {
    split("sm80 sm86", names, " ")
    for (p = 1; p <= 2; p++) {
        put_summary("`" names[p] "`: getrf", names[p] ":getrf", "cuSOLVER")
        put_summary("`" names[p] "`: getrf and getri", names[p] ":inverse", "cuSOLVER")
    }
    print_table("profile and work")
}

function host(    peers, p, k) {
    split("cuSOLVER OpenBLAS", peers, " ")
    for (p = 1; p <= 2; p++) {
        choose("host", peers[p])
        for (k = 1; k <= chosen_count; k++)
            put(field(chosen[k], "type") ", " shape(chosen[k]), "peer " peers[p], timing(chosen[k]))
    }
    print_table("type, n")
}

function crossings() {
    put_crossings("gesv: the CUDA backend against the CPU backend", "crossover:gesv", "gpulu-cpu", "sdcz")
    put_crossings("getrf: the drop-in against OpenBLAS", "lapack:getrf", "OpenBLAS", "dz")
    put_crossings("getri: the drop-in", "lapack:getri", "OpenBLAS", "dz")
    put_crossings("getrs, 1 right-hand side: the drop-in", "lapack:getrs-one", "OpenBLAS", "dz")
    put_crossings("getrs, 32 right-hand sides: the drop-in", "lapack:getrs-32", "OpenBLAS", "dz")
    put_crossings("getrs, n right-hand sides: the drop-in", "lapack:getrs-square", "OpenBLAS", "dz")
    print_table("smallest n at which the GPU was faster")
}

function batches(    calls, c) {
    split("getrf gesv inverse", calls, " ")
    for (c = 1; c <= 3; c++)
        put_summary("`table`: " calls[c] " in d", "table:" calls[c], "MAGMA|cuBLAS")
    for (c = 1; c <= 3; c++)
        put_summary("`orders`: " calls[c], "orders:" calls[c], "MAGMA|cuBLAS")
    split("getrf getrs inverse", calls, " ")
    for (c = 1; c <= 3; c++)
        put_summary("`batched`: " calls[c], "batched:" calls[c], "cuBLAS")
    put_summary("`unequal`: getrf in d, orders 1 to n", "unequal", "MAGMA")
    put_summary("`mask`: getrf and gesv in d", "mask", "unmasked")
    print_table("work")
}

# Each time, with its share of the rate of gemm.
function middle(    types, calls, t, c, k, rate) {
    split("s d c z", types, " ")
    split("getrf inverse", calls, " ")
    for (c = 1; c <= 2; c++)
        for (t = 1; t <= 4; t++) {
            rate = choose("gemm:update:" types[t], "") ? field(chosen[1], "tflops") : 0
            choose("middle:" calls[c] ":" types[t], ".*")
            for (k = 1; k <= chosen_count; k++)
                put(field(chosen[k], "rows"), types[t] " " calls[c], figure(field(chosen[k], "ms")) \
                    (rate > 0 ? sprintf(" (%.0f%%)", 100 * field(chosen[k], "tflops") / rate) : ""))
        }
    print_table("n")
}

function middle_peers() {
    put_summary("`middle`: getrf in d and z", "middle:getrf:[dz]", "baseline")
    put_summary("`middle`: inverse in d and z", "middle:inverse:[dz]", "baseline")
    put_summary("`middle`: getrf in s and c", "middle:getrf:[sc]", "baseline")
    put_summary("`middle`: inverse in s and c", "middle:inverse:[sc]", "baseline")
    put_summary("`several`: getrs with 2 to 32 right-hand sides", "several", "cuBLAS")
    put_summary("`few`: getrf of 2 to 8 members", "few:getrf", "streams")
    put_summary("`few`: their inverse", "few:inverse", "streams")
    print_table("work")
}

function put_drop_in(label, cases, peer) {
    put_summary(label, "dropin:" cases, peer)
}

function cusolver() {
    put_drop_in("one matrix: getrf", "getrf", "cuSOLVER")
    put_drop_in("one matrix: getrs, 1 right-hand side", "getrs", "cuSOLVER")
    put_drop_in("one matrix: both", "gesv", "cuSOLVER")
    put_drop_in("one matrix: both, by `Xgetrf` and `Xgetrs`", "gesv-64", "cuSOLVER")
    put_drop_in("one matrix: getrf, and getrs on an identity", "inverse", "cuSOLVER")
    put_drop_in("a batch: getrf and getrs, 1 right-hand side", "batch-gesv", "cuBLAS")
    put_drop_in("a batch: getrf and getri", "batch-inverse", "cuBLAS")
    put_drop_in("a batch: matinv", "matinv", "cuBLAS")
    print_table("work")
}

# One line on how much longer the chosen cases take than on kept handles.
function put_overhead(label, cases,    k, r, within) {
    if (!choose("lists:" cases, "kept handles"))
        return
    for (k = 1; k <= chosen_count; k++) {
        r = chosen[k]
        within += field(r, "ms") - field(r, "peer_ms") <= 0.005 || speedup(r) >= 1 / 1.1
    }
    put(label, "mean speed, against kept handles", mean_speedup())
    put(label, "cases within 10% or 5 µs", (within + 0) " of " chosen_count)
}

function lists(    calls, c) {
    split("getrf getrs getri gesv", calls, " ")
    for (c = 1; c <= 4; c++)
        put_overhead("`gpulu_?" calls[c] "_batched`", calls[c])
    put_overhead("`gpulu_?getrs_batched`, not asynchronous", "getrs-waiting")
    put_overhead("`gpulu_gesv`, on handles that are made and destroyed in each step", "new-handles")
    print_table("call")
    if (choose("lists:copied:d", "kept handles"))
        print "\nWith `gpulu_matrix_wrap_pointers` in each step, 100000 systems of order 10 in d take " \
              figure(field(chosen[1], "ms")) " ms, and on kept handles " \
              figure(field(chosen[1], "peer_ms")) " ms."
}

function put_cost(label, cases,    k, r, within) {
    if (!choose("arrangements:" cases, "plain"))
        return
    for (k = 1; k <= chosen_count; k++)
        within += field(chosen[k], "ms") <= 2 * field(chosen[k], "peer_ms") + 0.02
    r = extreme("speedup", -1)
    put(label, "n", order_range())
    put(label, "mean time", times(1 / geometric_mean()))
    put(label, "most (n)", times(1 / speedup(r)) " (" field(r, "rows") ")")
    put(label, "cases within twice, plus 20 µs", (within + 0) " of " chosen_count)
}

function arrangements() {
    put_cost("orders n and n − 1 in turn: every operation", "alternating-.*")
    put_cost("one member masked off: getrf, getrs, gesv", "masked-.*")
    put_cost("row-major: gesv", "row-major-gesv")
    put_cost("interleaved: gesv", "interleaved-gesv")
    print_table("batch")
    if (choose("arrangements:against-inverse-rcond", "plain"))
        print "\n`gpulu_rcond` of a million members of order 8 takes " figure(field(chosen[1], "ms")) \
              " ms, and inverting them " figure(field(chosen[1], "peer_ms")) " ms."
}

# A case's name ends in its kl and ku.
function bands(    k, r, name) {
    choose("bands:magma-[0-9-]*", "MAGMA")
    for (k = 1; k <= chosen_count; k++) {
        r = chosen[k]
        split(field(r, "case"), name, "-")
        put(shape(r), "kl, ku", name[2] ", " name[3])
        put(shape(r), "d; peer MAGMA", timing(r))
    }
    print_table("n")
    if (choose("bands:magma-[0-9][0-9]?-[0-9]*", "MAGMA"))
        print "\nOn an " field(chosen[1], "gpu") ". Below kl = 100 the mean speed-up is **" \
              mean_speedup() "**.\n"
    choose("bands:tridiagonal-1-1", "cuSPARSE")
    for (k = 1; k <= chosen_count; k++)
        put(field(chosen[k], "rows"), field(chosen[k], "count") " members", timing(chosen[k]))
    print_table("n; interleaved tridiagonal in d; peer cuSPARSE")
    if (chosen_count)
        print "\nThe mean speed-up is **" mean_speedup() "**, and the least " least_speedup() "."
}

function kinetics() {
    if (choose("kinetics:kernel", ""))
        put("one kernel", "ms for each step", figure(field(chosen[1], "ms")))
    if (choose("kinetics:graph", ""))
        put("a graph of library calls", "ms for each step", figure(field(chosen[1], "ms")))
    print_table("way")
}

function put_refined(label, cases,    k, r) {
    choose(cases, "cuSOLVER|IRS")
    for (k = 1; k <= chosen_count; k++) {
        r = chosen[k]
        put(shape(r), label ", " field(r, "type"), timing(r))
    }
}

function refined() {
    put_refined("boundary elements", "refined:sphere")
    put_refined("random", "refined:random")
    print_table("n; peer NVIDIA")
    print ""
    put_summary("boundary elements", "refined:sphere", "cuSOLVER|IRS")
    put_summary("random", "refined:random", "cuSOLVER|IRS")
    print_table("matrices")
}

function put_against_gesv(label, cases,    least, most) {
    if (!choose(cases, "gpulu"))
        return
    least = extreme("speedup", 1)
    most = extreme("speedup", -1)
    put(label, "n", order_range())
    put(label, "mean time", "**" times(1 / geometric_mean()) "**")
    put(label, "least", times(1 / speedup(least)))
    put(label, "most (type, n)",
        times(1 / speedup(most)) " (" field(most, "type") ", " field(most, "rows") ")")
}

function against_gesv() {
    put_against_gesv("`gpulu_solve_refined`: boundary elements", "refined:sphere")
    put_against_gesv("`gpulu_solve_refined`: random", "refined:random")
    put_against_gesv("`gpulu_solve_refined`: condition 1e15, so it falls back", "refined:fallback")
    put_against_gesv("`gpulu_solve_refined`: batches", "refined:batch")
    put_against_gesv("`gpulu_gesvx`: one matrix", "gesvx:one")
    put_against_gesv("`gpulu_gesvx`: batches", "gesvx:batch")
    print_table("work")
}

function fast_math() {
    put_times("", "fastmath", "cuSOLVER")
    print_table("n; peer cuSOLVER")
    if (chosen_count)
        print "\nThe residual ratio is " residual_ratio() ", and workspace is at most " \
              workspace_share() " of the matrix."
}

function put_streamed(label, cases,    r, line) {
    if (!choose(cases, "gpulu"))
        return
    r = chosen[1]
    line = label " in " field(r, "type") ", n = " shape(r)
    put(line, "limited / unlimited", timing(r))
    put(line, "device MiB, used / allowed",
        sprintf("%.0f / %.0f", field(r, "device_bytes") / 2^20, field(r, "limit_bytes") / 2^20))
    put(line, "extra host MiB", sprintf("%.0f", field(r, "host_bytes") / 2^20))
}

function out_of_core() {
    put_streamed("getrf", "outofcore:real")
    put_streamed("`gpulu_inverse`", "outofcore:inverse")
    print_table("work")
}

# One cell, from the one row that `cases` names.
function put_one(line, heading, cases) {
    if (choose(cases, ".*"))
        put(line, heading, timing(chosen[1]))
}

function long_kernel(    heading) {
    heading = "gpulu / cuSOLVER"
    put_one("idle GPU, default options", heading, "long-kernel:default")
    put_one("idle GPU, shared", heading, "long-kernel:idle")
    put_one("a quarter of the multiprocessors held, shared", heading, "long-kernel:quarter")
    put_one("half of them held, shared", heading, "long-kernel:half")
    print_table("dgesv at n = " field(chosen[1], "rows"))
}

function python(    k, r) {
    choose("python", "PyTorch or CuPy")
    for (k = 1; k <= chosen_count; k++) {
        r = chosen[k]
        put(shape(r), field(r, "case") ", " field(r, "type"), timing(r))
    }
    print_table("n")
    if (choose("python:numpy-c", "NumPy"))
        print "\n`numpy.linalg.solve` at n = " shape(chosen[1]) ", with the drop-in / without: " \
              timing(chosen[1]) " in C order."
    if (choose("python:numpy-fortran", "NumPy"))
        print "In Fortran order: " timing(chosen[1]) "."
}

function put_gradients(peer,    k, r) {
    choose("frameworks:(inv|solve)", peer)
    for (k = 1; k <= chosen_count; k++) {
        r = chosen[k]
        put(shape(r), field(r, "case") ", " field(r, "type"), timing(r))
    }
    print_table("n; peer " peer)
    if (chosen_count)
        print "\nThe mean speed-up is **" mean_speedup() "**, and the least " least_speedup() "."
}

function gradients() {
    put_gradients("PyTorch")
    print ""
    put_gradients("JAX")
}

function without_waiting(    k, r) {
    choose("frameworks:(inv|solve)_ex:.:(4|33)", "PyTorch")
    for (k = 1; k <= chosen_count; k++) {
        r = chosen[k]
        put(shape(r), field(r, "case") ", " field(r, "type"), timing(r))
    }
    print_table("n; peer PyTorch")
    if (choose("frameworks:(inv|solve)_ex", "PyTorch"))
        print "\nOver all " chosen_count " cases, at n = " order_range() ", the mean speed-up is **" \
              mean_speedup() "**, and the least " least_speedup() "."
}

function scalapack(    one, four) {
    one = "16 ranks, one worker; peer ScaLAPACK"
    four = "4 ranks, four workers, each limited to a third of the matrix"
    put_one(one, "first call", "scalapack:one-worker-cold")
    put_one(one, "warm", "scalapack:one-worker-warm")
    put_one(four, "first call", "scalapack:four-workers-cold")
    put_one(four, "warm", "scalapack:four-workers-warm")
    print_table("pzgetrf at n = " field(chosen[1], "rows"))
}

function accuracy(    k, r, line, names) {
    names["plain"] = "default"; names["fastmath"] = "fast math"; names["refined"] = "refined"
    choose("accuracy", ".*")
    for (k = 1; k <= chosen_count; k++) {
        r = chosen[k]
        line = sprintf("%s, %.0e", field(r, "type"), field(r, "condition"))
        if (field(r, "peer") != "")
            put(line, field(r, "peer"), errors(r, "peer_"))
        put(line, names[field(r, "case")], errors(r, "") iterations(r))
    }
    print_table("type, condition; n = " field(chosen[1], "rows"))
}

# Returns 0 for an unknown name.
function print_section(name) {
    if (name == "readme") readme()
    else if (name == "getrf") getrf()
    else if (name == "shapes") shapes()
    else if (name == "other-peers") other_peers()
    else if (name == "inverse") inverse()
    else if (name == "profiles") profiles()
    else if (name == "host") host()
    else if (name == "crossings") crossings()
    else if (name == "batches") batches()
    else if (name == "middle") middle()
    else if (name == "middle-peers") middle_peers()
    else if (name == "cusolver") cusolver()
    else if (name == "lists") lists()
    else if (name == "arrangements") arrangements()
    else if (name == "bands") bands()
    else if (name == "kinetics") kinetics()
    else if (name == "refined") refined()
    else if (name == "against-gesv") against_gesv()
    else if (name == "fast-math") fast_math()
    else if (name == "out-of-core") out_of_core()
    else if (name == "long-kernel") long_kernel()
    else if (name == "python") python()
    else if (name == "gradients") gradients()
    else if (name == "without-waiting") without_waiting()
    else if (name == "scalapack") scalapack()
    else if (name == "accuracy") accuracy()
    else return 0
    return 1
}
