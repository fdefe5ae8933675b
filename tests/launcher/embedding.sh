# The invocation interface, as embedder.cpp uses it.

embedder() {
  timeout -s KILL 60 "$CLASSPATH/../embedder" "$(moka --print-home)/lib/server/libjvm.so" "-Djava.class.path=$CLASSPATH" "$@"
}

test_embedded_life_cycle() {
  expect 0 $'hook ran\ndestroyed\natexit ran' embedder -- hook
  expect 0 'atexit ran' embedder -Xcomp -- property java.home
}

test_exit_runs_the_hooks_of_native_code() {
  expect 7 'atexit ran' embedder -- exit 7
  expect 7 $'exit hook: 7\natexit ran' embedder exit -- exit 7
}

test_vfprintf_hook_takes_messages() {
  expect 0 'printed: Moka warning' embedder vfprintf -XX:+UseEpsilonGC -- gc
  expect 0 'printed: GC(0) Pause Full' embedder vfprintf -Xlog:gc::none -- gc
  expect 2 'printed: Unrecognized option: -Xwrong' embedder vfprintf -Xwrong -- gc
}

test_abort_hook_runs() {
  ulimit -c 0
  expect 134 'abort hook' embedder abort -Xmx16m -XX:+CrashOnOutOfMemoryError -- exhaust
  expect 1 'abort hook' embedder abort --add-modules=missing -- gc
}

# Each of these fails at another stage of the start.
test_start_can_be_tried_again() {
  local path=-Djava.class.path=$CLASSPATH
  for bad in -Xwrong -Xmx1k -XX:Passes=wrong -XX:LLVMPipeline=wrong -XX:Report=no/page -XX:EventLog=no/events \
    -Xlog:gc:no/log -XX:+UseMarkSweepGC -Xmx100t; do
    expect 0 $'caught 2\ndestroyed' embedder -XX:+UseParallelGC "$bad" retry "$path" -Xbatch -- nulls
  done
}

test_failed_start_leaves_nothing() {
  local path=-Djava.class.path=$CLASSPATH
  echo 'no jar' >text
  embedder vfprintf -Dkey=left -Xint -Xmx20m -Xlog:gc -Xlog:gc:log -XX:EventLog=events -XX:+UseEpsilonGC -ea \
    -XX:CompileCommand=exclude,A.b -Xbootclasspath/a:text --add-modules=missing -Xwrong \
    retry "$path" -XX:+PrintCommandLineFlags -XX:MaxRAM=1g -- property key >output 2>&1
  diff -b - output <<'END'
printed: Unrecognized option: -Xwrong
-XX:MaxHeapSize=268435456 -XX:InitialHeapSize=16777216 -XX:MaxRAM=1073741824 -XX:+PrintCommandLineFlags
null
destroyed
atexit ran
END
  [[ ! -e log && ! -e events ]]
  expect 0 'mixed mode' embedder -Xint -Xwrong retry "$path" -- property java.vm.info
  expect 0 false embedder -ea -Xwrong retry "$path" -- assertions
}

test_faults_are_shared_with_native_code() {
  local compiled=(-Xbatch -XX:TieredStopAtLevel=3)
  expect 0 $'caught 2\nown fault handled' embedder handler-before "${compiled[@]}" -- nulls
  LD_PRELOAD=$(moka --print-home)/lib/server/libjsig.so \
    expect 0 $'caught 2\nown fault handled' embedder handler-after "${compiled[@]}" -- nulls
}

test_crash_inside_malloc_is_reported() {
  ulimit -c 0
  MALLOC_ARENA_MAX=1 expect 134 'free+0x' embedder double-free -- gc
}

test_kernel_may_take_addresses_as_hints() {
  expect 0 'caught 2' embedder old-kernel -Xbatch -XX:TieredStopAtLevel=3 -- nulls
}
