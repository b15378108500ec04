# SPDX-License-Identifier: MIT
# Counts the pairs of words in its input, and notes the lines of each.
{
	for (i = 1; i < NF; i++) {
		pairs[$i, $(i + 1)]++
		lines[$i] = lines[$i] " " NR
	}
}

END {
	for (pair in pairs)
		repeated += pairs[pair] > 1
	for (word in lines)
		mentions += split(lines[word], parts)
	print repeated, mentions
}
