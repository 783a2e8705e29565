# The speed of bands against their width, from latest.csv, the output of latest.awk, as SVG on stdout.
set terminal svg size 900,520 dynamic font "sans-serif,12" background "white"
set datafile separator ","
set datafile columnheaders
set datafile missing NaN
set logscale x 2
set logscale y 2
set xrange [0.9:560]
set xlabel "kl = ku"
set ylabel "TFLOP/s"
set grid xtics ytics linecolor "#dddddd" linetype 1
set border 3
set tics nomirror
set key top left horizontal samplen 2

array letter[4] = ["s", "d", "c", "z"]
array colour[4] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7"]
wanted(t) = strcol("suite") eq "bands" && strcol("case")[1:6] eq "widths" && \
            strcol("type") eq letter[t]

# A band's ld is 2 kl + ku + 1.
set title "gesv of bands, on " . system("grep '^bands,' latest.csv | tail -n 1 | sed 's/.*,//'") noenhanced
plot for [t = 1:4] "latest.csv" using ((column("ld") - 1) / 3):(wanted(t) ? column("tflops") : NaN) \
         smooth unique with linespoints title letter[t] linecolor rgb colour[t] linewidth 2 \
         pointtype 3 + 2 * t pointsize 0.6
