# What sets the concurrent collector apart. collectors.sh has what it shares with the others.

concurrent() { moka -XX:+UseConcurrentGC "$@"; }
stress=(-XX:+UseConcurrentGC -XX:+StressConcurrentGC -XX:+VerifyHeap)

run_java_test() {
  "$(dirname "$suite")/../java/run" "$launcher" "$CLASSPATH" "$(dirname "$suite")/../java/$1.java" "${@:2}"
}

test_hotspots_flags_choose_concurrent() {
  for flag in UseConcurrentGC UseG1GC UseZGC UseShenandoahGC UseConcMarkSweepGC; do
    expect 0 'Using Concurrent' moka -Xlog:gc "-XX:+$flag" -version
  done
  reject warning moka -XX:+UseConcMarkSweepGC -XX:+UseParNewGC -XX:CMSInitiatingOccupancyFraction=70 -version
  expect 0 'Using Concurrent' moka -Xlog:gc -XX:+UseConcMarkSweepGC -XX:+UseParNewGC -version
  expect 0 'Using Concurrent' moka -Xlog:gc -XX:+UseZGC -XX:-UseG1GC -version
  expect 0 'Using Parallel' moka -Xlog:gc -XX:+UseG1GC -XX:+UseParallelGC -version
  expect 1 'Multiple garbage collectors' concurrent -XX:+UseSerialGC -version
  expect 1 'MaxGCPauseMillis' concurrent -XX:MaxGCPauseMillis=0 -version
}

test_concurrent_beans_and_log() {
  expect 0 'Concurrent Cycles [Concurrent Old Gen]' concurrent HeapProbe names
  concurrent -Xlog:gc Probe gc >log
  grep -E 'GC\(0\) Pause Young \(Concurrent Start\) \(System.gc\(\)\) [0-9]+M->[0-9]+M\([0-9]+M\) [0-9.]+ms' log
  for line in 'Pause Remark' 'Pause Cleanup' 'Concurrent Mark Cycle [0-9.]+ms'; do grep -E "GC\(1\) $line" log; done
  reject 'Pause Full' cat log
  expect 0 'Pause Full (System.gc())' concurrent -Xlog:gc -XX:-ExplicitGCInvokesConcurrent Probe gc
}

test_model_concurrent() {
  local model=("${stress[@]}" -Xmx20m -Xbatch -XX:CompileThresholdScaling=0.1 -XX:TieredStopAtLevel=3 -Xlog:gc,gc+promotion)
  moka "${model[@]}" -XX:StressGC=400k GcModel 9 >log
  for line in 'Pause Young (Mixed)' 'Promoted in place' 'Pause Remark'; do expect 0 "$line" cat log; done
  moka "${model[@]}" -XX:ParallelGCThreads=3 -XX:ConcGCThreads=2 -XX:-UseCompressedOops GcModel 10 >log
}

test_races_under_constant_marking() {
  for program in RaceUnloading RaceDeoptimization RaceClassLoading RaceMonitors Finalization GcReachability ClassLifetimes; do
    run_java_test "$program" mixed "${stress[@]}"
  done
}

test_concurrent_needs_no_full_collection() {
  concurrent -Xms60m -Xmx60m -Xlog:gc ConcurrentProbe churn >log
  expect 0 'Concurrent Mark Cycle' cat log
  reject 'Pause Full' cat log
}

test_concurrent_keeps_a_small_heap_small() {
  concurrent -XX:MaxRAM=64g -Xlog:gc ConcurrentProbe churn >log
  local megabytes
  megabytes=$(sed -nE '/Concurrent Start/ { s/.*->([0-9]+)M.*/\1/p; q }' log)
  ((0 < megabytes && megabytes < 150))
}

test_concurrent_compacts_and_gives_back() {
  concurrent -Xms16m -Xmx400m -XX:TieredStopAtLevel=1 -Xlog:gc ConcurrentProbe thin >log
  expect 0 'Pause Young (Mixed)' cat log
  reject 'Pause Full' cat log
}

test_concurrent_large_arrays() {
  concurrent -Xmx100m -XX:+VerifyHeap -Xlog:gc ConcurrentProbe large >log
  reject 'Pause Full' cat log
}

test_concurrent_sleeping_threads() { moka "${stress[@]}" ConcurrentProbe sleepers; }

# The smallest eden would take a thousand pauses, each as long as with a larger one.
test_concurrent_deep_stack_keeps_its_eden() {
  concurrent -Xmx1g -Xss100m -XX:MaxGCPauseMillis=1 -Xlog:gc ConcurrentProbe deep >log
  (($(grep -c 'Pause Young' log) < 300))
}

test_concurrent_unloads_by_itself() {
  concurrent -XX:MetaspaceSize=256k -Xlog:gc ConcurrentProbe loaders >log
  expect 0 'Metadata GC Threshold' cat log
  reject 'Pause Full' cat log
}
