# Speed-ups from latest.csv, the output of latest.awk, as SVG on stdout.
set terminal svg size 960,960 dynamic font "sans-serif,12" background "white"
set datafile separator ","
set datafile columnheaders
set datafile missing NaN
set logscale x 2
set yrange [0:*]
set format y "%g×"
set xlabel "n"
set grid ytics linecolor "#dddddd" linetype 1
set border 3
set tics nomirror
set key top right horizontal samplen 2
set offsets 0, 0, graph 0.15, 0

array letter[4] = ["s", "d", "c", "z"]
array colour[4] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7"]
array cases[6] = ["getrf:small getrf:square", "magma:getrf", "noswap:sphere", "inverse:square", \
                  "batched:getrf", "batched:inverse"]
array peer[6] = ["cuSOLVER", "MAGMA", "unpivoted cuSOLVER", "cuSOLVER", "cuBLAS", "cuBLAS"]
array heading[6] = ["getrf", "getrf", "getrf that needs no swap", "getrf + getri", \
                    "batched getrf", "batched getrf + getri"]
array smallest[6] = [32, 256, 256, 256, 8, 8]
array largest[6] = [32768, 16384, 16384, 16384, 1024, 1024]
wanted(p, t) = strstrt(cases[p], strcol("suite") . ":" . strcol("case")) > 0 && \
               strcol("type") eq letter[t] && strcol("peer") eq peer[p] && strcol("speedup") ne ""

set multiplot layout 3,2 title "gpulu's speed-up on " . system("tail -n 1 latest.csv | sed 's/.*,//'") noenhanced
do for [p = 1:6] {
    set title heading[p] . ", over " . peer[p]
    set xrange [smallest[p] / 1.2 : largest[p] * 1.2]
    set xtics smallest[p], p == 1 ? 4 : 2
    plot 1 notitle linecolor "#555555" dashtype 2, \
         for [t = 1:4] "latest.csv" using "rows":(wanted(p, t) ? column("speedup") : NaN) \
             smooth unique with linespoints title letter[t] linecolor rgb colour[t] linewidth 2 \
             pointtype 3 + 2 * t pointsize 0.6
}
unset multiplot
