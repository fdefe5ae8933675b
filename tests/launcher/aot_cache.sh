# The AOT cache: hits, each kind of change between two runs, and a cache that is damaged, shared or not the user's.

jdk() { "$(moka --print-home)/bin/$1" -J-XX:TieredStopAtLevel=1 -J-XX:AOTMode=off "${@:2}"; }

# Runs with the cache in ./cache, and logs to ./log. Each method gets to its level at the same call in every run.
cached() {
  moka -Xbatch -XX:CompileThresholdScaling=0.1 -XX:+VerifyRules -XX:AOTMode=record -XX:AOTCache=cache \
    -XX:CompileCommand=quiet '-XX:CompileCommand=compileonly,App*::*' -XX:CompileCommand=dontinline,App::work \
    -Xlog:aot=debug:file=log::filecount=0 "$@"
}
elsewhere() { cached -XX:StressAddressShift=74m "$@"; }

write_app() {
  cat >App.java <<'END'
import java.lang.invoke.*;
import java.util.function.IntUnaryOperator;

public class App {
    static final int FACTOR = Integer.getInteger("factor", 3);
    static final Object FIRST = new Object(), SECOND = Boolean.getBoolean("same") ? FIRST : new Object();
    static final Parts.Shape SHAPE = Boolean.getBoolean("circle") ? new Parts.Circle() : new Parts.Shape();
    static final MethodHandle HANDLE = Parts.handle(System.getProperty("handle", "twice"));
    static Parts.Shape any = new Parts.Shape();

    static int work(int i, Parts.Point p) throws Throwable {
        IntUnaryOperator add = x -> x + p.y;
        return add.applyAsInt(i * FACTOR) + Parts.offset() + (FIRST == SECOND ? 1000 : 0) + SHAPE.sides()
            + any.corners() + (int) HANDLE.invokeExact(i) + Parts.Late.value;
    }

    public static void main(String[] args) throws Throwable {
        if (Boolean.getBoolean("subclass")) any = (Parts.Shape) Class.forName("Parts$Square").getConstructor().newInstance();
        long sum = 0;
        for (int i = 0; i < 5000; i++) {
            try {
                sum += work(i, new Parts.Point());
            } catch (LinkageError e) {
                sum--;
            }
        }
        System.out.println("sum " + sum);
    }
}
END
  cat >Parts.java <<'END'
import java.lang.invoke.*;

public class Parts {
    static class Point { int x = 1, y = 2; }
    static class Shape { int sides() { return 3; } int corners() { return 3; } }
    static class Circle extends Shape { int sides() { return 0; } }
    public static class Square extends Shape { int corners() { return 4; } }
    static class Late { static int value = 10 / Integer.getInteger("divisor", 1); }

    static int offset() { return 11; }
    static int twice(int i) { return 2 * i; }
    static int thrice(int i) { return 3 * i; }

    static MethodHandle handle(String name) {
        try {
            return MethodHandles.lookup().findStatic(Parts.class, name, MethodType.methodType(int.class, int.class));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }
}
END
  jdk javac App.java Parts.java
}

fill_cache() {
  write_app
  cached -cp . App >usual
  cp -r cache filled
}

# The name of the file with the code of the latest run.
code_file() { basename "$(sed -n 's/.*Saved .* in //p' log | tail -n 1)"; }

# After one run that filled the cache, a run with these options agrees with the interpreter, and logs the text.
expect_after_change() {
  local logged=$1
  shift
  rm -rf cache && cp -r filled cache
  expect 0 "$(moka -Xint "$@" App)" elsewhere "$@" App
  expect 0 "$logged" cat log
}

test_saved_code_runs_at_other_addresses() {
  fill_cache
  expect_after_change 'Installed App::work at level 4' -cp .
  expect 0 'Level 4: 1 from the cache, 0 compiled' cat log
}

test_saved_code_misses_with_other_constants() {
  fill_cache
  expect_after_change 'a constant in App has another value' -cp . -Dfactor=4
  expect_after_change 'two constants are now one object' -cp . -Dsame=true
  expect_after_change 'Parts$Shape has changed, or another class is in its place' -cp . -Dcircle=true
  expect_after_change 'Missed App::work at level 4' -cp . -Dhandle=thrice
  expect_after_change 'other subclasses are linked' -cp . -Dsubclass=true
  expect_after_change 'Missed App::work' -cp . -Ddivisor=0
}

test_a_constant_that_differs_is_no_longer_folded() {
  fill_cache
  cached -cp . -Dfactor=4 App
  expect 0 "$(moka -Xint -cp . -Dfactor=5 App)" elsewhere -cp . -Dfactor=5 App
  expect 0 'Installed App::work at level 4' cat log
}

test_saved_code_misses_when_a_jar_keeps_its_size_and_time() {
  write_app
  pack() { jdk javac Parts.java && jdk jar --create --no-compress --file app.jar ./*.class && touch -d 2020-01-01 app.jar; }
  pack
  local size
  size=$(stat -c %s app.jar)
  cached -cp app.jar App
  cp -r cache filled
  for change in 's/return 11/return 12/' 's/int x = 1, y = 2/int y = 2, x = 1/'; do
    sed -i "$change" Parts.java
    pack
    expect 0 "$size" stat -c %s app.jar
    expect_after_change 'has changed' -cp app.jar
    reject 'Level 4: 1 from the cache' cat log
  done
}

test_saved_code_misses_with_other_settings() {
  write_app
  cached -Xmx1g -cp . App >usual
  elsewhere -Xmx512m -XX:ActiveProcessorCount=1 -cp . App
  expect 0 'Level 4: 1 from the cache' cat log
  for option in -XX:-CompactFields -XX:-UseCompressedOops -Xmx20g -XX:+UseConcurrentGC -XX:UseAVX=0 \
    -agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0; do
    expect 0 "$(cat usual)" elsewhere -Xmx1g "$option" -cp . App
    expect 0 'Level 4: 0 from the cache' cat log
  done
}

test_saved_code_serves_the_same_bytes_in_several_loaders() {
  write_app
  mkdir host
  cat >Host.java <<'END'
import java.net.*;

public class Host {
    public static void main(String[] args) throws Exception {
        for (String factor : args) {
            System.setProperty("factor", factor);
            URL[] path = {new java.io.File(".").toURI().toURL()};
            new URLClassLoader(path, null).loadClass("App").getMethod("main", String[].class).invoke(null, (Object) args);
        }
    }
}
END
  jdk javac -d host Host.java
  cached -cp host Host 3
  expect 0 "$(moka -Xint -cp host Host 3 3 4)" elsewhere -cp host Host 3 3 4
  expect 0 2 grep -c 'Installed App::work at level 4' log
}

# Without debugging information, these two classes differ only in the number at the end of one text.
test_hidden_classes_that_differ_in_a_number_do_not_share_code() {
  cat >Fields.java <<'END'
import java.lang.invoke.MethodHandles;
import java.nio.file.*;
import java.util.function.IntSupplier;

public class Fields {
    static int App1 = 1, App2 = 2;

    public static void main(String[] args) throws Exception {
        byte[] file = Files.readAllBytes(Path.of(System.getProperty("class")));
        var reader = (IntSupplier) MethodHandles.lookup().defineHiddenClass(file, true).lookupClass()
            .getDeclaredConstructor().newInstance();
        int sum = 0;
        for (int i = 0; i < 5000; i++) sum += reader.getAsInt();
        System.out.println("sum " + sum);
    }
}
class App1 implements IntSupplier { public int getAsInt() { return Fields.App1; } }
class App2 implements IntSupplier { public int getAsInt() { return Fields.App2; } }
END
  jdk javac -g:none Fields.java
  expect 0 'sum 5000' cached -cp . -Dclass=App1.class Fields
  expect 0 'sum 10000' cached -cp . -Dclass=App2.class Fields
}

test_one_main_class_has_a_file_for_each_kind_of_work() {
  write_app
  cat >Apps.java <<'END'
public class Apps {
    static int other(int i) { return i * i % 7; }

    public static void main(String[] args) throws Throwable {
        if (args[0].startsWith("app")) App.main(args);
        else for (int i = 0; i < 5000; i++) other(i);
    }
}
END
  jdk javac -cp . Apps.java
  cached -cp . Apps app
  local first
  first=$(code_file)
  cached -cp . Apps other
  expect 0 "$first" ls cache
  cached -cp . Apps app
  expect 0 'Installed App::work at level 4' cat log
  rm -r cache
  cached -cp . Apps app
  cached -cp . Apps app-again
  expect 0 'Installed App::work at level 4' cat log
}

test_saved_code_is_installed_beside_the_program() {
  write_app
  cat >Patient.java <<'END'
import java.nio.file.*;

public class Patient {
    public static void main(String[] args) throws Throwable {
        do App.main(args); while (args.length > 0 && !Files.readString(Path.of("log")).contains(args[0]));
    }
}
END
  jdk javac -cp . Patient.java
  local options=(-XX:+VerifyRules -XX:AOTMode=record -XX:AOTCache=cache -XX:ActiveProcessorCount=2 -cp .)
  moka "${options[@]}" Patient >usual
  expect 0 "$(cat usual)" moka "${options[@]}" -Xlog:aot=debug:file=log::filecount=0 Patient 'Installed App::work'
}

test_a_crash_deletes_the_programs_code() {
  cached -Xmx16m Probe exhaust 2>/dev/null || true
  local file
  file=$(code_file)
  expect 0 "$file" ls cache
  ulimit -c 0
  expect 134 'Moka crashed' cached -Xmx16m -XX:+CrashOnOutOfMemoryError -cp "$CLASSPATH:borrower" Probe exhaust
  reject "$file" ls cache
}

test_a_damaged_cache_costs_only_hits() {
  fill_cache
  local file size
  file=$(code_file)
  size=$(stat -c %s "filled/$file")
  for ((place = 0; place < size; place += size / 6 + 1)); do
    cp "filled/$file" cache/
    head -c $((size / 6)) /dev/zero | tr '\0' '\377' | dd of="cache/$file" bs=1 seek=$place conv=notrunc status=none
    expect 0 "$(cat usual)" cached -cp . App
    cat log >>logs
  done
  expect 0 'it is damaged' cat logs
  expect 0 'its record is damaged' cat logs
  truncate -s $((size / 2)) "cache/$file"
  expect 0 "$(cat usual)" cached -cp . App
  cached -cp . App
  expect 0 'Level 4: 1 from the cache' cat log
}

test_a_cache_that_others_can_write_is_not_used() {
  fill_cache
  expect 0 $'700\n600' stat -c %a cache "cache/$(code_file)"
  chmod g+w cache/*
  cached -cp . App
  expect 0 'others can write to it' cat log
  chmod o+w cache
  cached -cp . App
  expect 0 'Level 4: 0 from the cache' cat log
  expect 0 'warning: Cannot add to the AOT cache' cached -cp . App
}

test_a_file_in_place_of_the_cache_is_left_alone() {
  write_app
  echo "another VM's" >cache
  expect 0 sum cached -cp . App
  expect 0 "another VM's" cat cache
}

test_a_full_disk_leaves_no_file() {
  write_app
  (ulimit -f 8 && expect 0 sum cached -XX:-UsePerfData -Xlog:disable -cp . App)
  reject draft ls cache
  expect 0 sum cached -cp . App
}

test_sixteen_writers_leave_a_whole_cache() {
  write_app
  local writers=()
  for i in $(seq 16); do
    cached -XX:TieredStopAtLevel=3 -cp . App >"out$i" &
    writers+=($!)
  done
  for writer in "${writers[@]}"; do wait "$writer"; done
  expect 0 "     16 $(moka -Xint -cp . App)" uniq -c <(cat out*)
  reject draft ls cache
  cached -XX:TieredStopAtLevel=3 -cp . App
  expect 0 'Installed App::work at level 3' cat log
}

test_old_files_leave_the_cache() {
  write_app
  mkdir -m 700 cache
  touch -d '40 days ago' cache/old.moka-aot cache/notes.txt
  touch -d '2 hours ago' cache/draft-1.moka-aot cache/recent.moka-aot
  truncate -s 1200M cache/huge.moka-aot
  touch -d '3 hours ago' cache/huge.moka-aot
  cached -cp . App
  for gone in old draft huge; do reject $gone ls cache; done
  expect 0 $'notes.txt\nrecent' ls cache
}

test_a_jar_is_compiled_ahead_of_time() {
  write_app
  jdk jar cfe app.jar App ./*.class
  expect 0 'for the AOT cache' moka -XX:AOTMode=record -XX:AOTCache=cache -XX:CompileTheWorld=app.jar
  chmod -R a-w cache
  expect 0 'Installed App::work' moka -XX:AOTCache=cache -Xlog:aot=debug -cp app.jar App
  expect 0 "$(moka -Xint -jar app.jar)" moka -XX:AOTCache=cache -jar app.jar
  chmod -R u+w cache
}

test_the_cache_is_off_for_measurements() {
  for option in -XX:AOTMode=off -Xint -Xcomp -Xbatch -XX:EventLog=events -XX:StressDeopt=1000 -XX:+PrintInlining; do
    expect 0 'The cache is off' moka -XX:TieredStopAtLevel=1 -Xlog:aot "$option" -version
  done
  reject 'The cache is off' moka -Xlog:aot -XX:AOTCache=cache -version
  expect 1 'must be auto, record or off' moka -XX:AOTMode=sometimes -version
}
