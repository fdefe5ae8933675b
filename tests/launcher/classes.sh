# Verification, unloading and the code cache.

with_asm=--add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED

test_verification_switches() {
  expect 1 'VerifyError: Bad return type' moka "$with_asm" ClassProbe ill-typed
  expect 1 'VerifyError' moka "$with_asm" -Xverify:none -Xverify:remote ClassProbe ill-typed
  for off in -Xverify:none -noverify -XX:-BytecodeVerificationRemote; do
    expect 0 '' moka "$with_asm" "$off" ClassProbe ill-typed
  done
  expect 0 '' moka "$with_asm" -Xverify:all -Xverify:none ClassProbe ill-typed
  expect 0 '-XX:-BytecodeVerificationLocal' moka -Xverify:all -Xverify:remote -XX:+PrintCommandLineFlags -version
}

test_verifier_accepts_java_base() {
  expect 0 'linked ' moka -Xverify:all ClassProbe link-base
}

test_unloading_is_logged() {
  expect 0 'unloading class ClassProbe$Worker' moka -Xlog:class+unload ClassProbe churn 2 1 0
  moka -Xnoclassgc -verbose:class ClassProbe churn 2 1 0 >log
  expect 1 '' grep -q 'unloading class' log
}

test_dropped_loaders_leave_nothing() {
  moka -Xbatch -XX:TieredStopAtLevel=3 -XX:CompileThresholdScaling=0.1 ClassProbe churn 200 400 2
}

test_metadata_growth_collects() {
  expect 0 'Metadata GC Threshold' moka -Xlog:gc -XX:MetaspaceSize=256k ClassProbe churn 200 1 0
}

test_full_code_cache_evicts() {
  expect 0 'Evicting' moka -Xcomp -XX:TieredStopAtLevel=3 -XX:+AbortOnBailout \
    -XX:ReservedCodeCacheSize=2m -Xlog:codecache ClassProbe hoard 1000
}
