# SPDX-License-Identifier: MIT
# Builds, queries and drops an inverted index of generated documents.
use strict;
use warnings;

srand 1;
my @words = map { join '', map { chr 97 + rand 26 } 0 .. 2 + rand 9 } 1 .. 20000;

my $documents = shift // 2500;
for my $edition (1 .. 3) {
	my %index;
	for my $document (1 .. $documents) {
		my $text = join ' ', map { $words[rand rand @words] } 1 .. 40;
		my $position = 0;
		push @{ $index{$_}{$document} }, $position++ for split ' ', $text;
	}
	my @common = sort { keys %{ $index{$b} } <=> keys %{ $index{$a} } or $a cmp $b }
		keys %index;
	print "$edition: ", scalar @common, " words, led by @common[0 .. 4]\n";
}
