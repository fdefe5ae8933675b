# Output that cannot be written, or that nobody reads.

test_unwritable_log_warns_once() {
  moka -Xlog:class+load:/dev/full Probe gc 2>errors
  [[ $(<errors) == "Moka warning: cannot write the log '/dev/full': No space left on device" ]]
  for option in -Xlog:class+load -XX:+PrintCompilation '-XX:PrintFieldLayout=*'; do
    moka "$option" Probe hot >/dev/full 2>errors
    [[ $(<errors) == 'Moka warning: cannot write to the standard output: No space left on device' ]]
  done
}

test_termination_needs_no_reader() {
  for options in -XX:+PrintCompilation -Xlog:class+load '-Xlog:gc*' -Xlog:gc:pipe -XX:EventLog=pipe; do
    rm -f pipe started hook
    mkfifo pipe
    exec 3<>pipe # Open, but never read.
    # Without the filter, the events of the start-up could fill the pipe before the program has begun.
    "$launcher" "$options" '-XX:PrintFilter=java.util.Formatter*' FlagProbe fillPipe >pipe &
    until [[ -e started ]]; do kill -0 $! && sleep 0.05; done
    sleep 0.5 # Lets the VM get stuck in a write. The test passes without that, but proves less.
    kill -TERM $!
    status=0
    wait $! || status=$?
    exec 3>&-
    [[ $status == 143 && -e hook ]]
  done
}
