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

test_generation_ratios() {
  expect 0 '[20, 5, 90]' moka -Xms120m -Xmx120m -XX:NewRatio=3 HeapProbe sizes
  expect 0 '[48, 6, 60]' moka -Xms120m -Xmx120m -XX:NewRatio=1 -XX:SurvivorRatio=8 HeapProbe sizes
  expect 0 '[4, 4, 108]' moka -Xms120m -Xmx120m -XX:NewRatio=1 -Xmn12m -XX:SurvivorRatio=1 HeapProbe sizes
}

test_tenuring() {
  expect 0 'collection 7.' moka -Xmn12m HeapProbe tenure
  expect 0 'collection 1.' moka -Xmn12m -XX:MaxTenuringThreshold=0 HeapProbe tenure
  expect 0 'collection 16.' moka -Xmn12m -XX:MaxTenuringThreshold=15 -XX:+UseParallelGC HeapProbe tenure
  expect 0 'collection 20.' moka -Xmn12m -XX:MaxTenuringThreshold=16 HeapProbe tenure # Never.
  expect 0 young moka -Xmn48m HeapProbe pretenure 20000
  expect 0 young moka -Xmn48m -XX:PretenureSizeThreshold=20016 HeapProbe pretenure 20000
  expect 0 old moka -Xmn48m -XX:PretenureSizeThreshold=20015 HeapProbe pretenure 20000
}

test_no_young_collection_just_before_a_full_one() {
  expect 0 'wasted 0.' moka -Xint -Xms32m -Xmn6m HeapProbe wasted 10000 1
  expect 0 'wasted 0.' moka -Xint -Xmx100m -Xmn32m HeapProbe wasted 6000 10
}

test_buffer_size() {
  expect 0 'buffer 48k' moka -Xint -Xmn12m -XX:TLABSize=48k -XX:-ResizeTLAB HeapProbe buffer
  expect 0 'buffer 2048k' moka -Xint -Xmn12m -XX:TLABSize=2m HeapProbe buffer
}

test_explicit_collections_can_be_disabled() {
  reject 'Pause' moka -Xlog:gc -XX:+DisableExplicitGC Probe gc
}

test_tuning_flags_have_ranges() {
  for setting in NewRatio=0 SurvivorRatio=0 MaxTenuringThreshold=17 TLABSize=100 FieldsAllocationStyle=3; do
    expect 1 "Invalid $setting: it must be" moka "-XX:$setting" -version
  done
  moka -XX:NewRatio=1000000t -XX:SurvivorRatio=1000000t -XX:TLABSize=1t -XX:PretenureSizeThreshold=1 Probe gc
}

test_detailed_gc_log() {
  local change='[0-9]+K\([0-9]+K\)->[0-9]+K\([0-9]+K\)'
  moka -XX:+PrintGCDetails -Xmn12m HeapProbe tenure >log
  for line in '\[info\]\[gc,start\] GC\(1\) Pause Young \(Allocation Failure\)$' \
    "\[gc,heap\] GC\(1\) DefNew: $change Eden: $change From: $change$" "\[gc,heap\] GC\(1\) Tenured: $change$" \
    '\[gc\] GC\(1\) Pause Young \(Allocation Failure\) [0-9]+M->[0-9]+M\([0-9]+M\) [0-9.]+ms$' \
    '\[gc,cpu\] GC\(1\) User=[0-9.]+s Sys=[0-9.]+s Real=[0-9.]+s$' '\[gc,phases\] GC\(0\) Marking Phase [0-9.]+ms$' \
    '\[gc,heap,exit\]   eden space 8192K'; do
    grep -E "$line" log
  done
  reject 'gc,age' cat log
  expect 0 'GC(0) ParOldGen: ' moka -Xlog:gc+heap -XX:+UseParallelGC Probe gc
  moka -Xlog:gc+age=trace -Xmn12m HeapProbe tenure >log
  expect 0 '[debug][gc,age] GC(1) Desired survivor size 1048576 bytes, new threshold 6 (max threshold 6)' cat log
  grep -E '\[trace\]\[gc,age\] GC\(3\) - age   3:     2[0-9]{5} bytes, +[0-9]+ total' log
  reject 'Age table' moka -Xlog:gc+age=debug -Xmn12m HeapProbe tenure
}

test_class_histogram() {
  expect 0 '          1234           9872  HeapProbe' moka -Xlog:gc+classhisto=trace HeapProbe histogram
  mkfifo input
  moka -XX:+PrintClassHistogram -XX:+UseMarkSweepGC Probe dump <input >dump &
  exec 3>input
  until grep -q '^Total ' dump; do
    kill -0 $!
    sleep 0.05
  done
  exec 3>&-
  wait $!
  grep -E '^ +[0-9]+: +[0-9]+ +[0-9]+  java.lang.String \(java.base@17' dump
}

# fields FLAGS...: the fields of FieldLayouts.Leaf as OFFSET:NAME, once every tier has agreed on them.
fields() {
  moka -Xmn2m -XX:+VerifyHeap -Xbatch -XX:CompileThresholdScaling=0.1 '-XX:PrintFieldLayout=None,Field*$Leaf' "$@" \
    FieldLayouts >layout &&
    sed -nE 's/^ +([0-9]+) .*\.([a-zA-Z]+)$/\1:\2/p' layout | xargs
}

test_field_layouts() {
  expect 0 '8:flag 9:isSet 10:half 12:link 16:wide 24:other 28:count 32:real 40:last' fields
  expect 0 'FieldLayouts$Leaf: 48 bytes, 4 of them padding' cat layout
  expect 0 '      44     4  (padding)' cat layout
  expect 0 '8:link 12:flag 13:isSet 14:half 16:other 20:last 24:wide 32:real 40:count' fields -XX:FieldsAllocationStyle=0
  expect 0 '8:flag 9:isSet 10:half 12:link 16:other 20:count 24:wide 32:real 40:last' fields -XX:FieldsAllocationStyle=2
  expect 0 '8:flag 12:link 16:wide 24:half 28:other 32:real 40:count 44:isSet 48:last' fields -XX:-CompactFields
  expect 0 '8:link 16:flag 24:other 32:wide 40:half 48:last 56:real 64:count 68:isSet' \
    fields -XX:-CompactFields -XX:FieldsAllocationStyle=0 -XX:-UseCompressedOops
}
