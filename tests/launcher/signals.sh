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

test_stray_sigusr2_ends_a_child_but_not_the_vm() {
  expect 0 'the child ended with 140' moka Probe stray USR2
}

# A process inherits the signals that its parent blocks.
test_blocked_signals_are_taken_back() {
  expect 0 'caught 2' env --block-signal "$launcher" -Xbatch -XX:TieredStopAtLevel=3 Probe nulls
  expect 0 '' env --block-signal "$launcher" TruncatedFile
  expect 143 'hook ran' timeout -s KILL 60 env --block-signal "$launcher" Probe signalled TERM
}

test_signals_have_their_other_names() {
  expect 0 17 moka Probe signal CLD
  expect 0 29 moka Probe signal IO
}
