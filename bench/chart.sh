#!/usr/bin/env bash
# chart.sh TABLE... >CHART.svg: draws the sweeps and the fused workloads of kiln_bench's tables, with a row of two
# panels for each backend. Of two rows for one case, the later counts. It needs gnuplot.
set -euo pipefail
export LC_ALL=C
if (($# == 0)); then
    echo "usage: $0 TABLE... >CHART.svg" >&2
    exit 2
fi

data=$(mktemp -d)
trap 'rm -r "$data"' EXIT

# Writes BACKEND.sweep (kind, MB, share) and BACKEND.fused (name, ratio), and prints the backends.
backends=$(awk -v data="$data" '
    function kindOf(operation) {
        if (operation ~ /^(sum|max)/) return "reduction"
        if (operation ~ /^accum/) return "scan"
        if (operation ~ /^by_key/) return "by_key"
        return operation == "add" ? "element-wise" : operation
    }
    $1 == "case" { for (i = 1; i <= NF; ++i) column[$i] = i }
    $1 ~ /^[a-z]+\/(sweep|fused)\// && "share" in column {
        split($1, part, "/")
        if (!(part[1] in seen)) print seen[part[1]] = part[1]
        if (!($1 in row)) order[++rows] = $1
        file[$1] = data "/" part[1] "." part[2]
        if (part[2] == "fused") row[$1] = part[3] " " $column["ratio"]
        else row[$1] = kindOf(part[3]) " " $column["moved_MB"] " " $column["share"]
    }
    END { for (i = 1; i <= rows; ++i) print row[order[i]] > file[order[i]] }
' "$@" | xargs)
if [[ -z $backends ]]; then
    echo "$0: the tables have no sweeps and no fused workloads" >&2
    exit 1
fi

# gnuplot spells out a mark, a scale and a colour for each dot, which would triple the size of the file.
shorten_dots() {
    awk -F"[(,)']" '
        function flush() {
            if (dots) print "<path stroke=\"" colour "\" stroke-opacity=\".75\" stroke-width=\"3.5\" " \
                "stroke-linecap=\"round\" d=\"" dots "\"/>"
            dots = ""
        }
        /<use xlink:href=.#gpPt6. transform=.translate/ {
            colour = $0
            sub(/.*color=./, "", colour)
            sub(/.\/>.*/, "", colour)
            dots = dots "M" $5 " " $6 "h.01"
            next
        }
        { flush(); print }
    '
}

gnuplot -e "data = '$data'; backends = '$backends'" "$(dirname "$0")/chart.gp" | shorten_dots
