# awk -f insert-snippets.awk PAGE.md... PROGRAM.c: print the program, with each comment of the form
# "snippet PAGE.md N" replaced by that page's Nth block of C. Fails unless the two match one to one.

function complain(message) {
	print message >"/dev/stderr"
	failed = 1
}

FILENAME ~ /\.md$/ {
	if (/^ *```c *$/) {
		page = FILENAME
		sub(/.*\//, "", page)
		name = page " " ++count[page]
		snippets[name] = "#line " FNR + 1 " \"" page "\"\n"
	} else if (/^ *```/) {
		name = ""
	} else if (name != "") {
		snippets[name] = snippets[name] $0 "\n"
	}
	next
}

$1 == "/*" && $2 == "snippet" {
	name = $3 " " $4
	if (!(name in snippets))
		complain("the manual has no snippet " name)
	print snippets[name] "#line " FNR + 1 " \"snippets.c\""
	delete snippets[name]
	next
}

{ print }

END {
	for (name in snippets)
		complain("snippet " name " is not run: give it a place in " FILENAME)
	exit failed
}
