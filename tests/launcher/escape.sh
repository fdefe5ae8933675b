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

test_escape_analysis_names_sites_that_the_vm_serves() {
  cat >Sites.java <<'END'
public class Sites {
    static class Finalizable { @Override protected void finalize() { System.out.flush(); } }

    static int make() { return new Finalizable().hashCode() + new long[200][300].length; }

    public static void main(String[] args) {
        for (int i = 0; i < 5000; i++) make();
    }
}
END
  "$(moka --print-home)/bin/javac" -J-XX:TieredStopAtLevel=1 -nowarn Sites.java
  moka -cp . -Xbatch -XX:+PrintEscapeAnalysis -XX:PrintFilter=Sites::make Sites >fates
  expect 0 'heap    Sites$Finalizable at Sites::make line 4' cat fates
  expect 0 'heap    [[J at Sites::make line 4' cat fates
  expect 1 '' grep -F ' [I ' fates
}
