# SPDX-License-Identifier: MIT
# Prints seeded input for the real programs: -v kind=KIND -v count=ITEMS.

function below(bound) {
	return int(rand() * bound)
}

# Some words are much more common than others.
function word() {
	return words[below(1 + below(5000))]
}

function line() {
	return word() " " word() " " word() " " word() " " below(100000)
}

function text(i) {
	print line()
}

function json(i) {
	printf "%s{\"id\": %d, \"owner\": \"%s\", \"price\": %d, ",
	       i ? "," : "[", i, word(), below(1000)
	printf "\"tags\": [\"%s\", \"%s\"], \"note\": \"%s\"}%s\n",
	       word(), word(), line(), i == count - 1 ? "]" : ""
}

function xml(i) {
	printf "%s<item id='%d' owner='%s'><tag>%s</tag><note>%s</note></item>",
	       i ? "" : "<items>", i, word(), word(), line()
	print i == count - 1 ? "</items>" : ""
}

function cxx(i) {
	if (!i)
		print "#include <map>\n#include <vector>"
	print "struct item" i " { int key; std::vector<long> values; };"
	print "long total" i "(const std::vector<item" i "> &items) {"
	print "std::map<int, item" i "> last; long total = " below(100) ";"
	print "for (const auto &item : items) last[item.key] = item;"
	print "for (const auto &entry : last) total += entry.second.values[0];"
	print "return total; }"
}

# A commit for git fast-import, which edits three of forty files.
function history(i,  edit, file, row) {
	print "commit refs/heads/main"
	print "committer Generator <> " 1000000000 + i " +0000"
	print "data <<.\n" line() "\n."
	for (edit = 0; edit < 3; edit++) {
		file = below(40)
		delete rows[file, below(100)]
		print "M 644 inline folder" file % 5 "/file" file "\ndata <<."
		for (row = 0; row < 100; row++) {
			if (!((file, row) in rows))
				rows[file, row] = line()
			print rows[file, row]
		}
		print "."
	}
}

# A small scheduling problem: tasks that must not overlap.
function smt(i,  a, b) {
	print "(push)"
	for (a = 0; a < 12; a++) {
		span[a] = 1 + below(9)
		printf "(declare-const t%d Int) (assert (<= 0 t%d 120))\n", a, a
		for (b = 0; b < a; b++)
			printf "(assert (or (<= (+ t%d %d) t%d) (<= (+ t%d %d) t%d)))\n",
			       a, span[a], b, b, span[b], a
	}
	print "(check-sat) (pop)"
}

function proto(i,  field) {
	if (!i)
		print "syntax = \"proto3\";"
	print "message Record" i " {"
	for (field = 1; field <= 8; field++)
		printf "  %s %s_%d = %d; // %s\n", field % 2 ? "string" : \
		       "Record" below(i + 1), word(), field, field, line()
	print "}"
}

# C without headers, for a static analyser.
function c(i,  row) {
	print "int sum" i "(const int *values, int count) { int total = 0;"
	for (row = 0; row < 4; row++)
		print "if (count > " row ") total += values[" row "] * " below(99) ";"
	print "return total; }"
}

BEGIN {
	srand(1)
	for (i = 0; i < 5000; i++)
		for (letters = 3 + below(8); letters; letters--)
			words[i] = words[i] sprintf("%c", 97 + below(26))
	for (i = 0; i < count; i++) {
		if (kind == "text") text(i)
		if (kind == "json") json(i)
		if (kind == "xml") xml(i)
		if (kind == "c++") cxx(i)
		if (kind == "history") history(i)
		if (kind == "smt") smt(i)
		if (kind == "proto") proto(i)
		if (kind == "c") c(i)
	}
}
