# SPDX-License-Identifier: MIT
# Joins the C files named into one that needs no header of ours: each of those
# goes where it is first included. What is only for Linux is left out.

function folder_of(path) {
	sub(/[^\/]*$/, "", path)
	return path
}

# Drops each "folder/../", so that a header has one name.
function simplest(path,  count, parts, kept, i) {
	count = split(path, parts, "/")
	for (i = 1; i <= count; i++) {
		if (parts[i] == ".." && kept > 1 && parts[kept] !~ /^\.*$/)
			kept--
		else
			parts[++kept] = parts[i]
	}
	for (path = parts[i = 1]; i < kept;)
		path = path "/" parts[++i]
	return path
}

function copy(path,  line, words, header, status) {
	copied[path] = 1
	while ((status = getline line <path) > 0) {
		split(line, words, "\"")
		header = simplest(folder_of(path) words[2])
		if (line !~ /^#include "/) {
			if (line !~ /SPDX/)
				print line
		} else if (words[2] ~ /linux\//) {
			print "#error \"this file is not for TLSF_LINUX\""
		} else if (!(header in copied) && !copy(header)) {
			delete copied[header]
			print line
		}
	}
	close(path)
	return status == 0
}

BEGIN {
	print "// SPDX-License-Identifier: MIT"
	print "/* Generated from libtlsf's lib folder. See tlsf-firmware(7). */"
	for (i = 1; i < ARGC; i++) {
		if (!copy(ARGV[i]))
			exit 1
	}
}
