# SPDX-License-Identifier: MIT
# Splits generated lines and files them in nested dictionaries.
expr {srand(1)}
set ledger {}
for {set i 0} {$i < [lindex $argv 0]} {incr i} {
	set line [format "account%d,%d,entry %x" \
		[expr {int(rand() * 5000)}] [expr {$i % 12}] $i]
	lassign [split $line ,] account month note
	dict set ledger $account $month [string toupper $note]
}
puts [string length [join [lsort [dict values $ledger]]]]
