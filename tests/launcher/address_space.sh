# Running under `ulimit -v` and `ulimit -d`, which count what the VM reserves and never touches.

limited() { (ulimit "$1" "$2" && moka -XX:MaxRAM=64g "${@:3}"); }

test_default_heap_fits_the_address_limit() {
  expect 0 7812 limited -v 16000000 Probe maxMemory
  expect 0 7812 limited -d 16000000 Probe maxMemory
  expect 0 3906 limited -v 8000000 -XX:+UseParallelGC -XX:ParallelGCThreads=8 Probe maxMemory
  expect 0 244 limited -v 1000000 Probe maxMemory
  expect 0 ' 4       Probe::' limited -v 1500000 -Xbatch -XX:CompileThresholdScaling=0.1 -XX:+PrintCompilation Probe hot
}

test_given_heap_fits_the_address_limit_or_says_why() {
  expect 0 13312 limited -v 16000000 -Xmx13g Probe maxMemory
  expect 1 'the process may map only 16000000KB (ulimit -v' limited -v 16000000 -Xmx16g -version
}

test_work_stacks_grow_under_the_address_limit() {
  for collector in Serial Parallel MarkSweep; do
    expect 0 'all 1000000 are there' limited -v 4000000 "-XX:+Use${collector}GC" FlagProbe deepHeap
  done
}
