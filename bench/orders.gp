# The speed of batches against their order, from latest.csv, the output of latest.awk, as SVG on stdout.
set terminal svg size 1200,1100 dynamic font "sans-serif,12" background "white"
set datafile separator ","
set datafile columnheaders
set datafile missing NaN
set xrange [0:514]
set yrange [0:*]
set xtics 0, 64
set grid xtics ytics linecolor "#dddddd" linetype 1
set border 3
set tics nomirror
set key below horizontal samplen 2

array letter[4] = ["s", "d", "c", "z"]
array operation[3] = ["getrf", "gesv", "inverse"]
array peer[2] = ["cuBLAS", "MAGMA"]
array colour[2] = ["#009e73", "#0072b2"]
wanted(t, o) = strcol("suite") eq "orders" && strcol("case") eq operation[o] && \
               strcol("type") eq letter[t]
peer_rate(p) = strcol("peer") eq peer[p] ? column("tflops") / column("speedup") : NaN
rows_matching(pattern) = int(system("grep -c '^orders," . pattern . "' latest.csv || true"))

set multiplot layout 4,3 title "TFLOP/s against the order, on " . \
    system("grep '^orders,' latest.csv | tail -n 1 | sed 's/.*,//'") noenhanced
do for [t = 1:4] {
    do for [o = 1:3] {
        panel = operation[o] . "," . letter[t] . ","
        if (rows_matching(panel) == 0) {
            set multiplot next
            continue
        }
        peers = rows_matching(panel . ".*,MAGMA,") > 0 ? 2 : 1
        set title letter[t] . " " . operation[o]
        plot "latest.csv" using "rows":(wanted(t, o) ? column("tflops") : NaN) \
                 smooth unique with lines title "gpulu" linecolor rgb "#d55e00" linewidth 2, \
             for [p = 1:peers] "latest.csv" using "rows":(wanted(t, o) ? peer_rate(p) : NaN) \
                 smooth unique with lines title peer[p] linecolor rgb colour[p] linewidth 1.5
    }
}
unset multiplot
