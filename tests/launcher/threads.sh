# Looking at other threads.

test_stack_trace_of_millions_of_frames() {
  expect 0 '' moka -Xmx512m ThreadProbe deep
}

# The one stop is that of the exit.
test_looking_at_one_thread_does_not_stop_the_world() {
  moka -Xint -Xmn64m -Xlog:safepoint ThreadProbe shallow >log
  [[ $(grep -c Stopped log) == 1 ]]
}
