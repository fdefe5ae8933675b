# The limits of docs/limits.md, each under a cap on CPU time and memory.

asm=--add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED

capped() { (ulimit -t 20 -v 3000000 && MALLOC_ARENA_MAX=1 moka -Xmx64m "$@"); }
write_jars() { moka -XX:TieredStopAtLevel=1 "$asm" HugeMethods "$@"; }

# compiled JAR FLAGS...: compiles Huge.run at the top level, and runs it.
compiled() {
  local jar=$1
  shift
  capped -Xcomp -XX:-TieredCompilation -XX:+VerifyIR -XX:CompileCommand=quiet -XX:CompileCommand=compileonly,Huge::run \
    -cp "$jar.jar" "$@" Huge
}

# expect_result JAR FLAGS...: it is compiled, and computes what the interpreter does.
expect_result() {
  capped -Xint -cp "$1.jar" Huge >expected
  compiled "$@" -XX:+AbortOnBailout >result
  expect 0 "" diff expected result
}

# expect_refusal REASON JAR FLAGS...: the log says why, and the method runs all the same.
expect_refusal() {
  local reason=$1 jar=$2
  shift 2
  compiled "$jar" "$@" -XX:+PrintCompilation >log
  expect 0 "COMPILE SKIPPED: $reason" cat log
  capped -Xint -cp "$jar.jar" Huge >expected
  expect 0 "" diff expected <(tail -n 1 log)
}

test_the_largest_methods_compile() {
  local jar jars=(chain-32000 branches-5500 arrays-8000 calls-21000 allocations-9000 switch-8000 loops-8000 catches-5900
    jumps-16000 locals-2000 locks-1000)
  write_jars "${jars[@]}"
  for jar in "${jars[@]}"; do expect_result "$jar" -XX:TieredStopAtLevel=3; done
}

test_limit_on_loop_nesting() {
  local reason="its loops are nested more than 100 deep"
  write_jars nest-100 nest-101 nest-6000 states-300
  expect_result nest-100
  expect_result states-300 -XX:TieredStopAtLevel=3
  expect_refusal "$reason" nest-101
  expect_refusal "$reason" nest-6000 -XX:TieredStopAtLevel=1
  expect 1 "gave up on int Huge.run(int, int[]): $reason" capped -XX:CompileTheWorld=nest-101.jar
  ulimit -c 0
  expect 134 "gave up on int Huge.run(int, int[]): $reason" compiled nest-101 -XX:+AbortOnBailout
}

test_limit_on_inlining_depth() {
  write_jars inlining-3000
  expect_result inlining-3000 -XX:CompileCommand=inline,Huge::next*
  compiled inlining-3000 -XX:CompileCommand=inline,Huge::next* -XX:+PrintInlining >log
  expect 0 "=80=" echo "=$(grep -c ' inlined$' log)="
  expect 0 "Huge::next2920 (8 bytes)   too deep" cat log
}

test_limits_on_graph_size() {
  write_jars locals-5000 locals-2000 allocations-9000 handlers-1000
  expect_refusal "its frame states have more than 20000000 slots" locals-5000
  expect_refusal "LLVM takes at most 1000000 values in frame states" locals-2000
  expect_refusal "LLVM takes at most 60000 nodes" allocations-9000
  expect 1 "its graph has more than 500000 nodes" capped -XX:CompileTheWorld=handlers-1000.jar
}

test_limit_on_joins() {
  write_jars joins-2000
  expect_refusal "too many values meet on too many paths for LLVM" joins-2000
}

test_large_code_earns_its_time_in_llvm() {
  write_jars joins-50 joins-1200
  capped -Xbatch -XX:+PrintCompilation -XX:PrintFilter=Huge::run -cp joins-50.jar Huge >log
  expect 0 "" grep -E ' 4 +Huge::run' log
  capped -Xbatch -XX:+PrintCompilation -XX:PrintFilter=Huge::run -cp joins-1200.jar Huge >log
  expect 0 "" grep -E ' 3 +Huge::run' log
  expect 1 "" grep -E ' 4 +Huge::run' log
}

test_limit_on_frame_size() {
  write_jars locals-4200
  expect_refusal "the frame is too large" locals-4200 -XX:TieredStopAtLevel=3
}

test_limits_on_subroutines() {
  write_jars subroutineBranches-100 subroutineBranches-2100 subroutineCalls-1100
  expect_result subroutineBranches-100 -XX:TieredStopAtLevel=3
  expect_refusal "it has more than 100000 blocks, with its subroutines copied" subroutineBranches-2100
  expect 1 "The subroutines of 'int Huge.run(int, int[])' are too complex" capped -cp subroutineCalls-1100.jar Huge
}

test_llvm_compiles_large_methods() {
  local jar jars=(chain-3000 branches-1000 arrays-500 catches-200 locals-100 locks-50)
  write_jars "${jars[@]}"
  for jar in "${jars[@]}"; do expect_result "$jar"; done
}

test_llvm_compiles_a_long_block_of_stores() {
  write_jars table-10000
  expect_result table-10000
}

test_limit_on_compile_time() {
  write_jars catches-5900 loops-400
  expect_refusal "it takes more than 0.01 seconds to compile" catches-5900 -XX:CompileTimeLimit=0.01 -XX:TieredStopAtLevel=3
  expect_refusal "it takes more than 0.1 seconds to compile" loops-400 -XX:CompileTimeLimit=0.1
}

test_limit_on_code_times_frame_size() {
  write_jars frame-16000 frame-17000 handlers-4000
  expect 0 1 capped -cp frame-16000.jar Huge
  expect 1 "'int Huge.run(int, int[])' is too large: 17002 bytes" capped -cp frame-17000.jar Huge
  expect 1 "'int Huge.run(int, int[])' is too large" capped -cp handlers-4000.jar Huge
}

test_limits_on_hierarchies() {
  for limit in depth full-stack diamonds arrays; do expect 0 passed capped "$asm" Extremes $limit; done
}

test_compilers_wait_for_a_thread() {
  capped -Xbatch -XX:+PrintCompilation -XX:CompileCommand=compileonly,Extremes::hot Extremes threads >log
  expect 0 "Extremes::hot (4 bytes)   COMPILE POSTPONED: the compiler's thread cannot be started" cat log
  expect 0 "" grep -q 'Extremes::hot (4 bytes)$' log
  expect 0 passed cat log
}
