# Draws speed.png from the table in performance.md. Run it in this folder.
rows = "< awk -F'|' '$2 ~ /^ .(held|ready)-/ { print $4, $5 }' performance.md"
set terminal pngcairo size 760,340 font ",11"
set output "speed.png"
set title "Time for one multicast on slow emulated links (lower is better)"
set ylabel "link times"
set yrange [0:55]
set xrange [-0.6:3.6]
set xtics scale 0 ("4 MiB\n16 hosts\n200 Mbit/s" 0, "1 MiB\n48 hosts\n20 Mbit/s" 1, \
	"4 MiB\n4 hosts of 4 ranks\n200 Mbit/s" 2, "4 MiB, already ready\n16 hosts\n200 Mbit/s" 3)
set ytics nomirror
set bmargin 4.5
set border 3
set boxwidth 0.36
set style fill solid noborder
plot rows using ($0 - 0.19):1 with boxes linecolor "#9a9a9a" title "stock backend", \
	rows using ($0 + 0.19):2 with boxes linecolor "#1f5fa8" title "Ramify", \
	rows using ($0 - 0.19):1:(sprintf("%.1f", $1)) with labels offset 0,0.6 notitle, \
	rows using ($0 + 0.19):2:(sprintf("%.2f", $2)) with labels offset 0,0.6 notitle
