# Debugging with the JDK's own agent and JDI. The scenes are in tests/java/support/Debugger.java.

debug() { moka -XX:TieredStopAtLevel=1 Debugger -XX:+VerifyRules -XX:+VerifyIR -XX:+AbortOnBailout "$@"; }

test_debugger_interpreted() { debug -Xint; }

test_debugger_mixed() { debug; }

# The frames that the debugger works on must really have been compiled, with their callees inlined.
test_debugger_eager() {
  debug -Xbatch -XX:CompileThresholdScaling=0.1 -XX:+PrintDeoptimization -XX:PrintFilter='Debugged*::*' >log
  for method in inner borrow stepped popped cutShort greet; do
    grep -Eq "level [34]\) in Debugged.*::$method " log || { echo "$method was not compiled" && cat log && false; }
  done
}

test_debugger_under_stress() {
  debug -Xbatch -XX:CompileThresholdScaling=0.1 -XX:TieredStopAtLevel=3 -XX:StressGC=100000 -XX:StressDeopt=1000
}

test_debugger_with_concurrent_collector() {
  debug -XX:+UseConcurrentGC -XX:StressGC=100000 -XX:+VerifyHeap youngLocal
  debug -XX:+UseConcurrentGC -XX:+StressConcurrentGC -XX:StressGC=400000
}

test_debugger_adds_a_method() { debug -XX:+AllowRedefinitionToAddDeleteMethods addedMethod; }

test_agent_that_watches_threads_and_exceptions() {
  local agent=(-agentpath:"$CLASSPATH/../libdebuggingagent.so" -Xmn1m -XX:+VerifyRules -XX:+VerifyIR)
  moka "${agent[@]}" -Xint DebuggingAgent
  moka "${agent[@]}" DebuggingAgent
  moka "${agent[@]}" -Xbatch -XX:CompileThresholdScaling=0.1 DebuggingAgent
}
