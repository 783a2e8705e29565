# Reads the output of latest.awk, and then copies a Markdown page, with fresh text between each
# "<!-- bench NAME -->" and the next "<!-- /bench -->". tables.awk says what text each NAME gets,
# by way of the functions here.
BEGIN { FS = "," }

function field(r, name) { return data[r, column[name]] }

function speedup(r) { return field(r, "speedup") + 0 }

# Three significant digits, without an exponent.
function figure(x) {
    x += 0
    return sprintf(x >= 99.95 ? "%.0f" : x >= 9.995 ? "%.1f" : x >= 0.9995 ? "%.2f" : \
                   x >= 0.09995 ? "%.3f" : "%.4f", x)
}

function times(x) { return sprintf(x >= 9.995 ? "%.1f×" : "%.2f×", x) }

function shape(r,    n) {
    n = field(r, "rows")
    if (field(r, "cols") != n)
        return n " × " field(r, "cols")
    if (field(r, "ld") != n && field(r, "suite") != "bands")
        return n ", ld " field(r, "ld")
    if (field(r, "count") > 1)
        return (field(r, "suite") == "unequal" ? "1 to " : "") n ", batch of " field(r, "count")
    if (field(r, "condition") != "")
        return n sprintf(", condition %.0e", field(r, "condition"))
    return n
}

function iterations(r) {
    if (field(r, "iterations") == "")
        return ""
    return field(r, "iterations") < 0 ? ", fell back" : ", " field(r, "iterations") " it."
}

function timing(r) {
    if (field(r, "speedup") == "")
        return figure(field(r, "ms"))
    return figure(field(r, "ms")) " / " figure(field(r, "peer_ms")) ", **" times(speedup(r)) "**" \
           iterations(r)
}

# ---- Choosing rows ----

# Lists in chosen[1..chosen_count] the rows whose "suite:case:type:rows:" starts with a match of
# `cases`, and whose peer matches `peers`. Of a case with several such peers, it takes the fastest.
function choose(cases, peers,    r, key, place) {
    chosen_count = 0
    for (r = 1; r <= count; r++) {
        key = field(r, "suite") ":" field(r, "case") ":" field(r, "type") ":" field(r, "rows") ":"
        if (key !~ "^(" cases "):" || field(r, "peer") !~ "^(" peers ")$")
            continue
        key = key shape(r) ":" field(r, "nrhs")
        if (!(key in place))
            chosen[place[key] = ++chosen_count] = r
        else if (speedup(r) < speedup(chosen[place[key]]))
            chosen[place[key]] = r
    }
    return chosen_count
}

# The chosen row with the largest value in a column if sign is 1, and with the smallest if it is -1.
function extreme(name, sign,    k, best) {
    best = chosen[1]
    for (k = 2; k <= chosen_count; k++)
        if (sign * field(chosen[k], name) > sign * field(best, name))
            best = chosen[k]
    return best
}

function order_range(    first, last) {
    first = field(extreme("rows", -1), "rows")
    last = field(extreme("rows", 1), "rows")
    return first == last ? first : first " to " last
}

function geometric_mean(    k, logs) {
    for (k = 1; k <= chosen_count; k++)
        logs += log(speedup(chosen[k]))
    return exp(logs / chosen_count)
}

function mean_speedup() { return times(geometric_mean()) }

function least_speedup(    r) {
    r = extreme("speedup", -1)
    return times(speedup(r)) " (" field(r, "type") ", " field(r, "rows") ")"
}

# The largest quotient of gpulu's residual and the peer's.
function residual_ratio(    k, r, most) {
    for (k = 1; k <= chosen_count; k++) {
        r = chosen[k]
        if (field(r, "peer_residual") > 0 && field(r, "residual") / field(r, "peer_residual") > most)
            most = field(r, "residual") / field(r, "peer_residual")
    }
    return times(most)
}

# The largest workspace, as a share of its matrix.
function workspace_share(    k, r, bytes, most) {
    for (k = 1; k <= chosen_count; k++) {
        r = chosen[k]
        bytes = field(r, "ld") * field(r, "cols") * entry_bytes[field(r, "type")]
        if (field(r, "workspace_bytes") / bytes > most)
            most = field(r, "workspace_bytes") / bytes
    }
    return sprintf("%.1f%%", 100 * most)
}

# ---- Making a table ----

# Lines that would have the same label are told apart by SUBSEP and a suffix, which is not printed.
function put(line, heading, text) {
    if (!(line in has_line)) {
        has_line[line] = 1
        lines[++line_count] = line
    }
    if (!(heading in has_heading)) {
        has_heading[heading] = 1
        headings[++heading_count] = heading
    }
    cells[line, heading] = text
}

# Prints and forgets the cells that were put.
function print_table(corner,    i, j, text, rule) {
    text = "| " corner " |"
    rule = "| --- |"
    for (j = 1; j <= heading_count; j++) {
        text = text " " headings[j] " |"
        rule = rule " --- |"
    }
    print line_count ? text "\n" rule : "Not measured."
    for (i = 1; i <= line_count; i++) {
        text = "| " substr(lines[i], 1, index(lines[i] SUBSEP, SUBSEP) - 1) " |"
        for (j = 1; j <= heading_count; j++)
            text = text " " cells[lines[i], headings[j]] " |"
        print text
    }
    split("", has_line); split("", has_heading); split("", cells)
    line_count = heading_count = 0
}

# ---- Reading the results, and copying the page ----

NR == 1 {
    for (i = 1; i <= NF; i++)
        column[$i] = i
    entry_bytes["s"] = 4; entry_bytes["d"] = entry_bytes["c"] = 8; entry_bytes["z"] = 16
    next
}

NR == FNR {
    count++
    for (i = 1; i <= NF; i++)
        data[count, i] = $i
    next
}

/^<!-- \/bench -->$/ { inside = 0 }

!inside { print }

/^<!-- bench [a-z-]+ -->$/ {
    if (inside)
        exit
    split($0, words, " ")
    if (!print_section(words[3])) {
        complaint = "bench/tables.awk has no section named " words[3]
        exit
    }
    inside = 1
}

END {
    if (inside)
        complaint = "a <!-- bench ... --> has no <!-- /bench -->"
    if (complaint != "") {
        print complaint | "cat >&2"
        exit 1
    }
}
