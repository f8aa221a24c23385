# Draws rates.png from the table in simgrid.md. Run it in this folder.
rows = "< awk -F'|' '$2 ~ /cholesky-[0-9]/ { gsub(/[^0-9]/, \"\", $2); print $2, $3, $4, $5 }' simgrid.md"
set terminal pngcairo size 760,360 font ",11"
set output "rates.png"
set title "Cholesky on 16 simulated nodes (lower is better)"
set xlabel "link rate, Gbit/s"
set ylabel "makespan, ms"
set logscale x
set xrange [9:440]
set yrange [0:*]
set xtics nomirror (10, 25, 50, 100, 200, 400)
set ytics nomirror
set border 3
plot rows using 1:3 with linespoints linewidth 2 pointtype 7 linecolor "#9a9a9a" title "stock backend", \
	rows using 1:4 with linespoints linewidth 2 pointtype 7 linecolor "#1f5fa8" title "Ramify", \
	rows using 1:2 with lines dashtype 2 linecolor "black" title "links of unlimited speed"
