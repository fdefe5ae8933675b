# Signals.

test_thread_dump() {
  mkfifo input
  moka Probe dump <input >dump &
  exec 3>input
  until grep -q 'Found 1 deadlock' dump; do
    kill -0 $!
    sleep 0.05
  done
  exec 3>&-
  wait $!
  for line in '"blocked" #' 'java.lang.Thread.State: BLOCKED (on object monitor)' '- waiting to lock <0x' \
    'at ThreadLocks.monitorFirst(ThreadLocks.java:' '- locked <0x' 'which is held by "parked"'; do
    expect 0 "$line" cat dump
  done
}

test_termination_runs_hooks_unless_reduced() {
  expect 143 'hook ran' moka Probe signalled TERM
  local status=0
  moka -Xrs Probe signalled TERM >output || status=$?
  [[ $status == 143 && ! -s output ]]
}
