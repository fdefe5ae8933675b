# What each collector must do, and what sets them apart.

collectors=(-XX:+UseSerialGC -XX:+UseParallelGC -XX:+UseMarkSweepGC -XX:+UseConcurrentGC)

# model SEED FLAGS...: the graph matches its model, in a run that has failed promotions and stack objects.
model() {
  local seed=$1
  shift
  moka -Xmx20m -Xmn4m -XX:+VerifyHeap -Xbatch -XX:CompileThresholdScaling=0.1 -XX:TieredStopAtLevel=3 \
    -XX:+PrintEscapeAnalysis -XX:PrintFilter=GcModel::withStackObject -Xlog:gc+promotion "$@" GcModel "$seed" >log
  expect 0 'Promotion failed' cat log
  grep '^stack .* at GcModel.*withStackObject' log
}

test_model_serial() {
  model 2 -XX:+UseSerialGC -XX:-UseCompressedOops -XX:-CompactFields -XX:-UseTLAB
  model 3 -XX:+UseSerialGC -XX:StressGC=400k -XX:MaxTenuringThreshold=16
}

test_model_parallel() {
  model 4 -XX:+UseParallelGC -XX:ParallelGCThreads=2
  model 5 -XX:+UseParallelGC -XX:ParallelGCThreads=3 -XX:StressGC=400k -XX:FieldsAllocationStyle=0
  model 6 -XX:+UseParallelGC -XX:ParallelGCThreads=8 -XX:-UseCompressedOops -XX:MaxTenuringThreshold=1
}

test_model_mark_sweep() {
  model 7 -XX:+UseMarkSweepGC -XX:MaxTenuringThreshold=1 -XX:PretenureSizeThreshold=3k
  model 8 -XX:+UseMarkSweepGC -XX:StressGC=3m -XX:-UseCompressedOops
}

test_other_collectors_run_the_heap_tests() {
  for collector in "${collectors[@]:1}"; do
    for program in GcObjectGraphs GcOutOfMemory GcReachability Finalization; do
      "$(dirname "$suite")/../java/run" "$launcher" "$CLASSPATH" "$(dirname "$suite")/../java/$program.java" baseline "$collector"
    done
  done
}

test_heap_grows_and_shrinks() {
  for collector in "${collectors[@]:0:3}"; do moka "$collector" -Xms16m -Xmx400m -XX:TieredStopAtLevel=1 HeapProbe shrink; done
}

test_choice_of_collector() {
  expect 0 'Using Serial' moka -Xlog:gc -version
  expect 0 'Using Parallel' moka -Xlog:gc -XX:+UseParNewGC -XX:+UseParallelGC -version
  expect 0 'Using Mark Sweep' moka -Xlog:gc -XX:+UseSerialGC -XX:-UseSerialGC -XX:+UseMarkSweepGC -version
  expect 1 'Multiple garbage collectors selected: -XX:+UseSerialGC and -XX:+UseParallelGC' \
    moka -XX:+UseParNewGC -XX:+UseSerialGC -version
}

test_beans_describe_the_collector() {
  expect 0 'MarkSweepCompact [Eden Space, Survivor Space, Tenured Gen]' moka HeapProbe names
  expect 0 'PS Scavenge [PS Eden Space, PS Survivor Space]' moka -XX:+UseParallelGC HeapProbe names
  expect 0 'MarkSweep [Eden Space, Survivor Space, Free List Old Gen]' moka -XX:+UseMarkSweepGC HeapProbe names
  expect 0 'threads 5' moka -XX:+UseParallelGC -XX:ParallelGCThreads=5 HeapProbe threads
  expect 0 'threads 13' moka -XX:+UseParallelGC -XX:ActiveProcessorCount=16 HeapProbe threads
}

test_mark_sweep_compacts_only_fragments() {
  local heap=(-XX:+UseMarkSweepGC -Xms40m -Xmx40m -Xmn3m -XX:+VerifyHeap -Xlog:gc+phases,gc+freelist=debug)
  moka "${heap[@]}" HeapProbe holes 1000 >log
  reject 'Compaction' cat log
  grep -E 'Holes: 12...K of 2[45]...K' log
  tail -n 3 log | grep -E 'of 2[45]...K' # The new arrays went into the holes.
  expect 0 'Compaction' moka "${heap[@]}" HeapProbe holes 1000 whole
  expect 0 'Compaction' moka "${heap[@]}" -Xmx80m -Xms80m HeapProbe holes 8
}
