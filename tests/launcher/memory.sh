# The collector's options, and the stress flags.

# at_least COUNT PATTERN FILE
at_least() {
  local found
  found=$(grep -c -- "$2" "$3" || true)
  ((found >= $1)) || { echo "expected $1 or more lines with '$2', but found $found"; exit 1; }
}

test_gc_log_names_each_pause() {
  expect 0 'Pause Full (System.gc())' moka -Xlog:gc Probe gc
  expect 0 'Pause Young (Allocation Failure)' moka -Xlog:gc -Xmn1m JitMachineCode
}

test_stress_gc_collects() {
  moka -Xlog:gc -XX:StressGC=200000 -XX:+VerifyHeap JitMachineCode >log
  at_least 200 'Pause Young' log
  at_least 4 'Pause Full' log
}

test_stress_deopt_deoptimises() {
  local eager=(-Xbatch -XX:CompileThresholdScaling=0.1 -XX:+PrintDeoptimization)
  moka "${eager[@]}" JitMachineCode >calm
  moka "${eager[@]}" -XX:StressDeopt=100 JitMachineCode >stressed
  at_least $(($(grep -ci deopt calm || true) + 500)) '[Dd]eopt' stressed
}

test_each_width_of_reference() {
  for width in -Xmx1g -Xmx8g -Xmx40g -XX:-UseCompressedOops; do
    moka "$width" -Xmn2m -Xbatch -XX:CompileThresholdScaling=0.1 -XX:+VerifyHeap JitMachineCode
  done
}

test_allocation_without_buffers() {
  moka -XX:-UseTLAB -Xmn2m -XX:+VerifyHeap Monitors
}

test_impossible_heap() {
  expect 1 'Could not reserve enough space' moka -Xmx900t -version
}
