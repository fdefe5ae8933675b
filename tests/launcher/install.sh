# The installed tree, and the overlay that it makes in the cache folder.

# Installs into a folder with a space in its name, which it then moves, and makes `moka` stand for that copy.
install_moka() {
  cmake --install "${launcher%/bin/moka}" --prefix "$PWD/first" >/dev/null
  mv first 'my moka'
  launcher="$PWD/my moka/bin/moka"
  export XDG_CACHE_HOME="$PWD/my cache"
}

test_installed_tree_can_be_moved() {
  install_moka
  expect 0 "$PWD/my cache/moka/" moka Probe property java.home
  expect 0 'Moka 64-Bit Server VM' moka Probe child
  expect 0 'define' moka -Xbatch -XX:CompileThresholdScaling=0.1 -XX:+PrintLLVM EscapeFates
  expect 0 'escape' 'my moka/bin/moka-opt' --list
  expect 0 'The outputs agree' 'my moka/bin/moka-compare' -c int -c level1 --runs 2 --loop --seconds 0 -- Probe assertions
  [[ -s 'my moka/share/man/man1/moka-opt.1' ]]
  expect 0 700 stat -c %a 'my cache/moka'
}

test_launchers_share_a_new_overlay() {
  install_moka
  pids=()
  for i in {1..8}; do
    moka -Xint Probe property java.home >"home$i" &
    pids+=($!)
  done
  for pid in "${pids[@]}"; do wait "$pid"; done
  [[ $(sort -u home?) == "$(moka --print-home)" ]]
}

# Each entry must be relative to the file itself: an empty or a relative one is a place in the working directory.
test_libraries_come_from_no_working_directory() {
  local built=${launcher%/bin/moka}
  install_moka
  for file in "$built"/{bin/*,lib/*.so} 'my moka'/lib/moka/{bin/*,lib/*.so}; do
    readelf -d "$file" 2>/dev/null | sed -n 's/.*(R\(UN\)\?PATH).*\[\(.*\)\]/\2/p' | tr : '\n' || true
  done >entries
  [[ $(sort -u entries) == $'$ORIGIN\n$ORIGIN/../lib' ]]
  touch libZydis.so.4.0 libfmt.so.9 libstdc++.so.6 libz.so.1 libzstd.so.1
  for bin in "$built/bin" 'my moka/bin'; do
    expect 0 'define' "$bin/moka" -Xbatch -XX:CompileThresholdScaling=0.1 -XX:+PrintLLVM EscapeFates
    expect 0 'escape' "$bin/moka-opt" --list
  done
  [[ $(LD_LIBRARY_PATH='' moka Probe property java.library.path) == /* ]]
}

# A JDK of our own, in a folder for each version, with a link that follows the updates.
install_jdk() {
  mkdir -p "$1/lib"
  cp -r "$original/bin" "$1"
  ln -s "$original"/{conf,release} "$1"
  ln -s "$original"/lib/* "$1/lib"
  ln -sfn "$1" jdk
}

test_java_home_survives_updates_by_itself() {
  install_moka
  original=$(realpath "$(moka --print-home)/lib/moka-jdk")
  install_jdk version1
  home=$(MOKA_JDK=$PWD/jdk moka --print-home)

  echo 'a new library' >version1/lib/libnew.so
  touch -d 2001-02-03 version1/lib # The clock may not have ticked.
  expect 0 'two words' "$home/bin/java" '-Dkey=two words' Probe property key
  expect 0 'a new library' cat "$home/lib/libnew.so"

  install_jdk version2
  rm -r version1
  printf '#!/bin/sh\necho "the new launcher: $*"\n' >version2/bin/keytool
  expect 0 'the new launcher: -help me' "$home/bin/keytool" -help me
  expect 0 'Moka 64-Bit Server VM' "$home/bin/java" Probe child
  [[ ! -L $home/lib/libnew.so ]]
}

test_overlay_follows_the_jdk() {
  install_moka
  original=$(realpath "$(moka --print-home)/lib/moka-jdk")
  mkdir 'my jdk'
  cp -r "$original/bin" 'my jdk'
  ln -s "$original"/{lib,conf,release} 'my jdk'
  export MOKA_JDK="$PWD/my jdk"
  home=$(moka --print-home)
  echo 'a new tool' >'my jdk/bin/jnew'
  touch -d 2001-02-03 'my jdk/bin' # The clock may not have ticked.
  expect 0 "$home" moka Probe property java.home
  expect 0 'a new tool' cat "$home/bin/jnew"

  rm "$home/bin/java"
  expect 0 'Moka 64-Bit Server VM' moka -version
  MOKA_JDK=$home expect 0 "$home" moka --print-home
}

test_overlay_is_mended() {
  install_moka
  home=$(moka --print-home)
  for part in bin/keytool conf lib/modules lib/server/libjvm.so; do
    rm "$home/$part"
    expect 0 "$home" moka --print-home
    [[ -e $home/$part ]]
  done
  touch 'my moka/lib/moka/lib/libnew.so'
  [[ -e $(moka --print-home)/lib/server/libnew.so ]]

  whole=$(stat -c %i "$home")
  expect 0 'Moka 64-Bit Server VM' moka -version
  expect 0 "$whole" stat -c %i "$home"
}

test_cache_that_cannot_be_used() {
  touch file
  XDG_CACHE_HOME=$PWD/file expect 0 'Moka 64-Bit Server VM' moka -version
  install_moka
  XDG_CACHE_HOME=$PWD/file expect 1 'Set XDG_CACHE_HOME to a folder' moka -version
  XDG_CACHE_HOME=$PWD/a:b expect 1 'has a colon in it' moka -version
  XDG_CACHE_HOME='' HOME='' expect 1 'HOME is not set' moka -version
  touch 'my moka/lib/moka/jdk' # As in a build folder that cannot be written either.
  XDG_CACHE_HOME=$PWD/file expect 1 'Set XDG_CACHE_HOME to a folder' moka -version
}

test_open_cache_is_made_private() {
  mkdir -p cache/moka
  chmod 777 cache/moka
  XDG_CACHE_HOME=$PWD/cache moka --print-home
  expect 0 700 stat -c %a cache/moka
}
