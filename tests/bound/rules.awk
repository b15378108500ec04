# SPDX-License-Identifier: MIT
# Turns preload.rules into a C program, so that the compiler works out the
# numbers from the preload's own constants. The program prints what rules.h
# describes. Its arguments are the figure, the MiB, and 1 for threads.

function fail(message)
{
	print FILENAME ":" FNR ": " message >"/dev/stderr"
	exit 1
}

BEGIN {
	FS = "\t+"
	print "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>"
	print "int main(int argc, char **argv) {"
	print "bool cached = !strcmp(argv[1], \"cached\");"
	print "bool first = !strcmp(argv[1], \"first\");"
	print "bool last = !strcmp(argv[1], \"last\");"
	print "bool queued = !strcmp(argv[1], \"queued\");"
	print "size_t mib = atoi(argv[2]), threads = atoi(argv[3]);"
}

/^\t/ { lacks_reason = 0; next }
lacks_reason { fail("the rule above gives no reason") }
/^(#|$)/ { next }

{
	lacks_reason = 1
	printf "#line %d \"%s\"\n", FNR, FILENAME
	if ($1 == "let")
		printf "size_t %s = %s;\n", $2, $3
	else if ($1 == "outside")
		printf "if (%s) puts(\"%s %s\");\n", $3 == "" ? 1 : $3, $1, $2
	else if ($1 == "pointer")
		printf "puts(\"%s %s %s\");\n", $1, $2, $3
	else
		printf "printf(\"%s %s %%zu\\n\", (size_t)(%s));\n", $1, $2, $3
}

END {
	if (lacks_reason)
		fail("the last rule gives no reason")
	print "}"
}
