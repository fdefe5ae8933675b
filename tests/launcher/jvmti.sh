# JVMTI as a native agent uses it. The programs are in tests/java/support, and reach it through Jvmti.java.

with_agent() {
  moka -agentpath:"$CLASSPATH/../libjvmtiwrappers.so" -XX:+VerifyRules -XX:+VerifyIR -XX:+AbortOnBailout \
    --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED "$@"
}

eagerly() { with_agent -Xbatch -XX:CompileThresholdScaling=0.1 -XX:CompileCommand=quiet "$@"; }

test_jvmti_calls_and_errors() { LD_PRELOAD=$CLASSPATH/../libscarcemalloc.so with_agent AgentCalls; }

test_jvmti_raw_monitors() { with_agent RawMonitors; }

test_jvmti_native_method_prefixes() { with_agent NativePrefixes; }

test_jvmti_lock_events() {
  with_agent -Xint LockEvents
  eagerly -XX:TieredStopAtLevel=3 LockEvents
}

test_jvmti_breakpoints() {
  eagerly -XX:TieredStopAtLevel=3 -XX:CompileCommand='dontinline,Breakpoints::often*' -XX:+PrintDeoptimization \
    Breakpoints >log
  for method in oftenStopped oftenOutdated; do
    grep -q "trap .* at Breakpoints::$method " log || { echo "$method no longer speculates" && cat log && false; }
  done
}

test_jvmti_optimized_frames() {
  with_agent -Xint OptimizedFrames
  for level in 3 4; do
    eagerly -XX:TieredStopAtLevel=$level -XX:CompileCommand='dontinline,OptimizedFrames::opaque*' OptimizedFrames
  done
}

# The primordial phase is 2, and the start phase 6.
test_jvmti_early_start() {
  local early="early starts in phase 6;hooking sees HashMap in phase 2;early sees HashMap in phase 6;"
  expect 0 "${early}plain starts in phase 6;hooking starts in phase 6;" \
    moka -agentpath:"$CLASSPATH/../libearlyagent.so" -XX:+VerifyRules -version
}
