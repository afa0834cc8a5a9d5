# The drawing half of chart.sh, which sets `backends` and the folder `data`.
rows = words(backends)
set terminal svg size 1000, 400 * rows font "Helvetica,Arial,sans-serif,12" background "white" noenhanced
set multiplot
set border 3 linecolor "gray40"
set tics nomirror out scale 0.5
set style line 1 linecolor "gray30" dashtype 2

kinds = "reduction scan by_key element-wise transpose"
# Okabe and Ito's, which the colour-blind can tell apart.
colours = "#0072B2 #E69F00 #CC79A7 #009E73 #000000"
has(file) = system(sprintf("test -s '%s' && echo yes || echo no", file)) eq "yes"
# Points above this, which a cache has served, are drawn on it.
ceiling = 2

do for [row = 1:rows] {
    backend = word(backends, row)
    title = system("echo " . backend . " | tr a-z A-Z")
    bottom = 1.0 * (rows - row) / rows
    sweep = data . "/" . backend . ".sweep"
    fused = data . "/" . backend . ".fused"

    if (has(sweep)) {
        set origin 0, bottom
        set size 0.62, 1.0 / rows
        set title title . ": single operations"
        set logscale x 10
        set xrange [5e-4:1e5]
        set xtics ("1 kB" 1e-3, "32 kB" 32e-3, "1 MB" 1, "32 MB" 32, "256 MB" 256, "4 GB" 4e3, "32 GB" 32e3)
        set xlabel "Bytes moved"
        set yrange [0:ceiling + 0.02]
        set ytics ("0" 0, "0.5" 0.5, "1" 1, sprintf("%g+", ceiling) ceiling)
        set ylabel "Share of the copy rate (higher is better)"
        set key top left reverse Left samplen 0.5 font ",10"
        set for [share in "0.5 1"] arrow from graph 0, first share + 0 to graph 1, first share + 0 nohead linestyle 1
        set arrow from 256, graph 0 to 256, graph 1 nohead linestyle 1
        plot for [k = 1:words(kinds)] sweep \
            using 2:(strcol(1) ne word(kinds, k) ? NaN : $3 < ceiling ? $3 : ceiling) \
            with points pointtype 7 linecolor rgb word(colours, k) title word(kinds, k)
        unset arrow
    }

    if (has(fused)) {
        set origin 0.62, bottom
        set size 0.38, 1.0 / rows
        set title title . ": fused workloads"
        stats [*:*] [*:*] fused using 2 nooutput
        set logscale x 2
        set xrange [(STATS_min < 0.5 ? STATS_min : 0.5) / 2:(STATS_max > 2 ? STATS_max : 2) * 2.5]
        set xtics autofreq 4
        set xlabel "Time over the baseline's (lower is better)"
        set yrange [STATS_records - 0.3:-0.7]
        set ytics autofreq
        unset ylabel
        unset key
        set arrow from 1, graph 0 to 1, graph 1 nohead linecolor "gray30" front
        plot fused using 2:0:(1):2:($0 - 0.36):($0 + 0.36):($2 > 1 ? 0xD55E00 : 0x0072B2):ytic(1) \
                with boxxyerror fillstyle solid noborder linecolor rgb variable, \
            fused using ($2 > 1 ? $2 : 1):0:(strcol(2)) with labels left offset 0.4, 0 font ",10"
        unset arrow
    }
}
unset multiplot
