# Crash reports, and the files whose names others can foresee.

crash=(-Xmx16m -XX:+CrashOnOutOfMemoryError Probe exhaust)

# Runs a shell command, and then moka as the same process, so that the command can use $$ in the names of files.
moka_after() { bash -c "$1"'; echo $$ >pid; exec "$@"' - "$launcher" "${@:2}"; }

test_crash_report_is_saved() {
  ulimit -c 0
  expect 134 'This report is saved as hs_err_pid' moka_after : "${crash[@]}"
  for part in 'Moka crashed: SIGABRT' 'Aborting due to java.lang.OutOfMemoryError' "${crash[*]}" Probe.main libjvm.so; do
    expect 0 "$part" cat "hs_err_pid$(<pid).log"
  done
  expect 134 'Probe.main' moka_after : -XX:ErrorFile=100%%-%p.txt '-XX:OnError=cp 100%%-%p.txt copy' "${crash[@]}"
  expect 0 'Probe.main' cat "100%-$(<pid).txt"
  expect 0 'Probe.main' cat copy
  expect 1 'Moka crashed' moka -XX:-CreateCoredumpOnCrash "${crash[@]}"
}

test_crash_report_follows_no_link() {
  ulimit -c 0
  echo precious >victim
  expect 134 'saved as /tmp/hs_err_pid' moka_after 'ln -s victim hs_err_pid$$.log' "${crash[@]}"
  mv "/tmp/hs_err_pid$(<pid).log" report
  expect 0 'Probe.main' cat report
  [[ $(<victim) == precious ]]
}

test_crash_report_names_the_compilation() {
  ulimit -c 0
  local only=(-Xbatch -XX:CompileCommand=quiet -XX:CompileCommand=compileonly,Probe::twice)
  expect 134 $'Compilation:\n  level 1 of Probe.twice(I)I\n  pass: parse' \
    moka "${only[@]}" -XX:CompileTimeLimit=1e-9 -XX:+AbortOnBailout Probe hot
  # This pass of LLVM's crashes on purpose.
  rm hs_err_pid*
  expect 134 'level 4 of Probe.twice(I)I' \
    moka "${only[@]}" -XX:-TieredCompilation '-XX:LLVMPipeline=function(instcombine,trigger-crash-function)' Probe hot
  grep -Ei 'pass: LLVM back end, in or after trigger-?crash' hs_err_pid*
  reject 'Compilation:' bash -c '"$@"; true' - "$launcher" "${crash[@]}"
}

test_perf_map_takes_only_its_own_file() {
  local victim
  victim=$(mktemp /tmp/moka-victim-XXXXXX) # A hard link cannot lead to another file system.
  echo precious >"$victim"
  local plants=("ln -s $victim" "ln $victim" mkfifo)
  ((EUID != 0)) || plants+=("install -o nobody -m 666 $victim")
  for plant in "${plants[@]}"; do
    expect 0 'PerfMap cannot write /tmp/perf-' moka_after "$plant /tmp/perf-\$\$.map" -XX:+PerfMap Probe hot
    [[ -p /tmp/perf-$(<pid).map || $(<"/tmp/perf-$(<pid).map") == precious ]]
    rm "/tmp/perf-$(<pid).map"
  done
  rm "$victim"
  reject warning moka_after 'echo stale >/tmp/perf-$$.map' -XX:+PerfMap Probe hot
  mv "/tmp/perf-$(<pid).map" map
  reject stale cat map
  [[ -s map ]]
}
