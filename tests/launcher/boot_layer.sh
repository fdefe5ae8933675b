# The AOT cache's archive of the boot layer, and its list of classes to read ahead.

archived() { moka -XX:AOTMode=auto -XX:AOTCache=cache -XX:+VerifyRules -Xlog:aot:file=log::filecount=0 "$@"; }

# With these options, a run that restores the layer prints just what a run without the cache does.
expect_same_layer() {
  moka -XX:AOTMode=off "$@" >plain 2>&1
  archived "$@" >/dev/null 2>&1
  archived -XX:StressAddressShift=74m "$@" >restored 2>&1
  expect 0 'Restored the boot layer' cat log
  diff plain restored
}

test_the_boot_layer_is_restored() {
  expect_same_layer BootLayerProbe
  expect 0 'classes ahead' archived -XX:ActiveProcessorCount=2 -Xlog:aot BootLayerProbe
  expect_same_layer -XX:-UseCompressedOops BootLayerProbe
  expect_same_layer -XX:-CompactStrings BootLayerProbe
  expect_same_layer -XX:+UseConcurrentGC -XX:+VerifyHeap -XX:StressGC=256k BootLayerProbe
}

test_the_boot_layer_is_restored_with_its_options() {
  expect_same_layer --add-opens java.base/java.lang=ALL-UNNAMED --add-exports java.base/sun.nio.ch=java.sql \
    --add-reads java.sql=ALL-UNNAMED --add-opens java.base/absent=ALL-UNNAMED BootLayerProbe
  expect 0 'package absent not in java.base' cat restored
  expect_same_layer --add-modules jdk.incubator.vector BootLayerProbe
  expect 0 'Using incubator modules' cat restored
  expect_same_layer BootLayerProbe
  expect_same_layer -m jdk.compiler/com.sun.tools.javac.Main -version
}

test_the_boot_layer_is_made_anew_with_other_modules() {
  archived -version 2>/dev/null
  for option in --module-path=. --limit-modules=java.base --patch-module=java.base=. -Xbootclasspath/a:.; do
    expect 0 Moka archived "$option" -version
    expect 0 'The boot layer is not archived' cat log
  done
}

test_the_boot_layer_misses_when_the_image_keeps_its_size_and_time() {
  local original
  original=$(realpath "$(moka --print-home)/lib/moka-jdk")
  mkdir -p jdk/lib
  cp -r "$original/bin" jdk
  ln -s "$original"/{conf,release} jdk
  ln -s "$original"/lib/* jdk/lib
  cp --remove-destination "$original/lib/modules" jdk/lib
  export MOKA_JDK=$PWD/jdk XDG_CACHE_HOME=$PWD/overlays
  expect_same_layer -version
  # A message in ModuleBootstrap, of which the layer has no instance.
  printf v | dd of=jdk/lib/modules bs=1 conv=notrunc status=none \
    seek="$(grep -abo -m 1 'Validation of module path failed' jdk/lib/modules | cut -d : -f 1)"
  touch -r "$original/lib/modules" jdk/lib/modules
  expect 0 Moka archived -version
  expect 0 'ModuleBootstrap has changed' cat log
}
