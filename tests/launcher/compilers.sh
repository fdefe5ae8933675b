# What the compilers show of their work.

write_hot_program() {
  cat >Hot.java <<'END'
public class Hot {
    static int length(int[] array) { return array.length > 1 ? array[1] : 0; }

    public static void main(String[] args) {
        for (int i = 0; i < 5000; i++) length(new int[2]);
        System.out.println("pid " + ProcessHandle.current().pid());
    }
}
END
  "$(moka --print-home)/bin/javac" -J-XX:TieredStopAtLevel=1 Hot.java
}

run_hot_program() {
  moka -cp . -Xbatch -XX:CompileThresholdScaling=0.1 -XX:CompileCommand=dontinline,Hot::length "$@" Hot
}

test_assembly_names_level_and_source_line() {
  write_hot_program
  run_hot_program -XX:+PrintAssembly -XX:PrintFilter=Hot::length >listing
  for text in "; Hot::length [level 2]" "; Hot::length [level 4]" " ret" "in Hot::length:2"; do
    expect 0 "$text" cat listing
  done
  expect 1 "" grep -q "; java" listing
}

test_assembly_ends_before_the_constants() {
  cat >Scale.java <<'END'
public class Scale {
    static double scale(double value) { return value * 1.7 + 0.3; }

    public static void main(String[] args) {
        for (int i = 0; i < 5000; i++) scale(i);
    }
}
END
  "$(moka --print-home)/bin/javac" -J-XX:TieredStopAtLevel=1 Scale.java
  for level_and_last in "1 ud2" "4 ret"; do
    moka -cp . -Xbatch -XX:-TieredCompilation "-XX:TieredStopAtLevel=${level_and_last% *}" \
      -XX:CompileThresholdScaling=0.1 -XX:CompileCommand=dontinline,Scale::scale -XX:+PrintAssembly \
      -XX:PrintFilter=Scale::scale Scale >listing
    expect 0 "mulsd" cat listing
    expect 0 " ${level_and_last#* }" tail -n 2 listing
  done
}

test_names_are_printed_in_standard_utf8() {
  cat >Names.java <<'END'
public class Names {
    static int make\uD835\uDCB3(int value) { return new int[] {value}[0]; }

    public static void main(String[] args) {
        for (int i = 0; i < 5000; i++) make\uD835\uDCB3(i);
    }
}
END
  "$(moka --print-home)/bin/javac" -J-XX:TieredStopAtLevel=1 Names.java
  for flag in -XX:+PrintEscapeAnalysis -XX:PrintIR=final; do
    expect 0 "Names::make𝒳" moka -cp . -Xbatch -XX:TieredStopAtLevel=3 -XX:CompileThresholdScaling=0.1 \
      "-XX:PrintFilter=Names::make*" "$flag" Names
  done
}

test_exit_cuts_no_graph_short() {
  # The reader is slow, so that a compiler is still writing when the program ends.
  moka -XX:PrintIR=all IdentityHashes | while sleep 0.002 && IFS= read -r -N 1024 piece || [[ $piece ]]; do
    printf %s "$piece"
    piece=
  done >graphs.ir
  "${launcher%/*}/moka-opt" --passes= graphs.ir >copy.ir
  [[ -s copy.ir ]]
}

test_perf_map_names_compiled_methods() {
  write_hot_program
  mv "/tmp/perf-$(run_hot_program -XX:+PerfMap | sed -n 's/^pid //p').map" map
  expect 0 " Hot::length [level 4]" cat map
}

# Leaves in `map` the perf map of a run that compiles every method it calls.
write_perf_map() {
  bash -ec 'echo $$ >pid; exec "$@"' - "$launcher" -XX:+PerfMap -Xcomp -XX:TieredStopAtLevel=3 -XX:+AbortOnBailout \
    "$@"
  mv "/tmp/perf-$(<pid).map" map
}

count_reused_addresses() { cut -d' ' -f1 map | sort | uniq -d | wc -l; }

test_perf_map_gives_an_address_one_name() {
  write_perf_map ClassProbe churn 20 1 0 # Unloading frees the first round's code before the second is compiled.
  (($(count_reused_addresses) == 0))
}

test_perf_map_lets_a_full_code_cache_reuse_addresses() {
  write_perf_map -XX:ReservedCodeCacheSize=2m ClassProbe hoard 1000
  (($(count_reused_addresses) > 0))
}

test_calls_after_a_long_loop_are_inlined() {
  cat >Loops.java <<'END'
public class Loops {
    static int scramble(int value) { return (value ^ value >>> 7) * 31 + (value >> 3); }

    static int twoLoops(int sum) {
        for (int i = 0; i < 20000; i++) sum += i;
        for (int i = 0; i < 20000; i++) sum = scramble(sum);
        return sum;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 20; i++) twoLoops(i);
    }
}
END
  "$(moka --print-home)/bin/javac" -J-XX:TieredStopAtLevel=1 Loops.java
  moka -cp . -Xbatch -XX:+PrintInlining -XX:PrintFilter=Loops::twoLoops Loops | grep scramble | tail -1 >decision
  expect 0 "inlined" cat decision
}

test_hot_code_reaches_llvm_with_no_processor_to_spare() {
  cat >Busy.java <<'END'
public class Busy {
    static int scramble(int value) { return value < 0 ? value * 31 + 1 : value ^ value << 7 | 1; }

    public static void main(String[] args) {
        for (int value = 1; !System.out.checkError(); System.out.println(value)) {
            for (int i = 0; i < 1_000_000; i++) value = scramble(value);
        }
    }
}
END
  "$(moka --print-home)/bin/javac" -J-XX:TieredStopAtLevel=1 Busy.java
  # The program ends when nobody reads its output any more.
  moka -cp . -XX:ActiveProcessorCount=1 -XX:+PrintCompilation Busy | grep -m1 -E ' 4 +Busy::' >log
  expect 0 Busy:: cat log
}

test_frequent_throws_can_keep_their_traces() {
  expect 0 "" moka -Xbatch -XX:-OmitStackTraceInFastThrow JitFrequentThrows
}

test_a_shared_trap_blames_the_guard_that_failed() {
  moka -Xbatch -XX:CompileThresholdScaling=0.1 -XX:CompileCommand=dontinline,JitSharedTraps::pick \
    -XX:+PrintDeoptimization JitSharedTraps >traps
  for reason in BoundsCheck DivideByZero NullCheck; do
    expect 0 "at level 4" grep "trap $reason at JitSharedTraps::pick" traps
  done
}

test_frequent_throws_stop_recompiling() {
  moka -Xbatch -XX:+PrintCompilation -XX:PrintFilter='JitFrequentThrows::*' JitFrequentThrows >log
  local count
  count=$(grep -cE '::(fail|thrownBy) \([0-9]+ bytes\)$' log)
  echo "125,000 throws took $count compilations"
  ((count >= 2 && count <= 30))
}
