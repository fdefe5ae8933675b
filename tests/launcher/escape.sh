# The switches of escape analysis, seen in what it says of each site.

fates_in() {
  local method=$1
  shift
  moka -Xbatch -XX:TieredStopAtLevel=3 -XX:+PrintEscapeAnalysis "-XX:PrintFilter=EscapeFates::$method" "$@" EscapeFates
}

test_escape_analysis_names_each_fate() {
  expect 0 'scalar  EscapeFates$Cell at EscapeFates::locked line' fates_in locked
  expect 0 'partial EscapeFates$Cell at EscapeFates::rarelyKept line' fates_in rarelyKept
  expect 0 'stored in EscapeFates.kept' fates_in rarelyKept
  expect 0 'stack   [I at EscapeFates::indexed line' fates_in indexed
  expect 0 'indexed by a variable' fates_in indexed
  expect 0 'heap    EscapeFates$Cell at EscapeFates::returned line' fates_in returned
}

test_escape_analysis_switches() {
  expect 0 'stack   EscapeFates$Cell' fates_in locked -XX:-EliminateAllocations
  expect 0 'heap    EscapeFates$Cell' fates_in locked -XX:-EliminateLocks
  expect 0 'heap    EscapeFates$Cell' fates_in rarelyKept -XX:-PartialEscapeAnalysis
  expect 0 'stack allocation is off' fates_in indexed -XX:-UseStackAllocation
  [[ -z $(fates_in locked -XX:-DoEscapeAnalysis) ]]
}
