# Starting and stopping the VM, and its options.

test_version_names_the_mode() {
  expect 0 'Moka 64-Bit Server VM for OpenJDK' moka -version
  expect 0 'mixed mode' moka -version
  expect 0 'interpreted mode' moka -Xint -version
  expect 0 'compiled mode' moka -Xcomp -version
}

test_home_is_moka_throughout() {
  home=$(moka --print-home)
  expect 0 'Moka 64-Bit Server VM' "$home/bin/java" -version
  expect 0 'Moka 64-Bit Server VM' moka -client -version
  expect 0 "$home" moka Probe property java.home
  expect 0 'Moka 64-Bit Server VM' moka Probe child
}

test_unsuitable_jdk() {
  MOKA_JDK=$PWD expect 1 'has no `release` file' moka -version
  echo 'JAVA_VERSION="24.0.2"' >release
  MOKA_JDK=$PWD expect 1 'its version is 24.0.2. Moka needs OpenJDK 17, 21 or 25' moka -version
  echo 'JAVA_VERSION="17.0.2"' >release
  MOKA_JDK=$PWD expect 1 'it has no bin/java' moka -version
}

test_unknown_options() {
  expect 1 "Unrecognized VM option 'NoSuchFlag'" moka -XX:+NoSuchFlag -version
  expect 1 'Unrecognized option: -Xnothing' moka -Xnothing -version
  expect 0 'Moka' moka -XX:+NoSuchFlag -Xnothing -XX:+IgnoreUnrecognizedVMOptions -version
}

test_bad_values() {
  expect 1 'TieredStopAtLevel=high' moka -XX:TieredStopAtLevel=high -version
  expect 1 'must be 0 to 4' moka -XX:TieredStopAtLevel=5 -version
  expect 1 'Invalid maximum heap size: -Xmx12q' moka -Xmx12q -version
  expect 1 'larger value than the maximum' moka -Xms64m -Xmx32m -version
  expect 1 'Invalid thread stack size' moka -Xss1k -version
  expect 1 "'nothing' is not one of the tags" moka -Xlog:nothing -version
}

test_flags_are_listed() {
  expect 0 '= 67108864' moka -Xmx64m -XX:+PrintFlagsFinal -version
  expect 0 'Print a line for each compilation' moka -XX:+PrintFlagsWithComments -version
}

test_properties() {
  expect 0 'second' moka -Dkey=first -Dkey=second Probe property key
  JAVA_TOOL_OPTIONS="-Xint '-Dkey=two words'" expect 0 $'\ntwo words' moka Probe property key
  JAVA_TOOL_OPTIONS=-Dkey=first expect 0 second moka -Dkey=second Probe property key
}

test_assertion_switches() {
  expect 0 false moka Probe assertions
  expect 0 true moka -ea Probe assertions
  expect 0 false moka -ea -da:Probe Probe assertions
  expect 0 true moka -ea:... Probe assertions
}

test_exit_status() {
  expect 1 'Could not find or load main class Missing' moka Missing
  expect 1 'Exception in thread "main" java.lang.IllegalStateException: broken' moka Probe throw broken
  expect 42 '' moka Probe exit 42
  expect 0 'hook ran' moka Probe hook
}

test_logging() {
  expect 0 '[info][gc] ' moka -Xlog:gc Probe gc
  expect 0 '[info][class,load] Probe' moka -verbose:class Probe gc
  moka -Xlog:gc:file=gc.log Probe gc
  expect 0 '[info][gc] ' cat gc.log
}
