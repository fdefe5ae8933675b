// Flags: -XX:-RestrictContended --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.Contended;

/** What is marked @Contended lies 128 bytes from the header, from other fields and from those of subclasses. */
public class ContendedFields {
    static final Unsafe UNSAFE = Unsafe.getUnsafe();

    static class Groups {
        byte plain;
        @Contended long alone;
        @Contended("pair") int left;
        @Contended Object lonely;
        @Contended("pair") Object right;
        @Contended static long shared;
    }

    static class Child extends Groups {
        int own;
    }

    static class Grandchild extends Child {
        byte own;
    }

    @Contended
    static class Whole {
        long first;
        long second;
    }

    static class Empty extends Whole {}

    static class AfterEmpty extends Empty {
        byte own;
    }

    static long offset(Class<?> type, String field) {
        return UNSAFE.objectFieldOffset(type, field);
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            Class<?> cell = Class.forName("java.util.concurrent.atomic.Striped64$Cell");
            System.out.println("own " + offset(Whole.class, "first") + ", JDK " + offset(cell, "value"));
            return;
        }
        Check.equal(8, offset(Groups.class, "plain"));
        Check.equal(16 + 128, offset(Groups.class, "alone"));
        Check.equal(152 + 128, offset(Groups.class, "left"));
        Check.that(offset(Groups.class, "right") - offset(Groups.class, "left") <= 8, "a group stays together");
        Check.that(offset(Groups.class, "lonely") > offset(Groups.class, "right") + 128, "groups are apart");
        Check.equal(offset(Groups.class, "lonely") + 8 + 128, offset(Child.class, "own"));
        Check.equal(offset(Child.class, "own") + 4, offset(Grandchild.class, "own"));
        Check.equal(8 + 128, offset(Whole.class, "first"));
        Check.equal(8 + 128 + 8, offset(Whole.class, "second"));
        Check.equal(152 + 128, offset(AfterEmpty.class, "own"));

        Groups kept = null;
        for (int i = 0; i < 100_000; i++) {
            Groups next = new Grandchild();
            next.lonely = kept;
            next.right = i;
            if (i % 1000 == 0) kept = next;
        }
        System.gc();
        for (int i = 99_000; i >= 0; i -= 1000, kept = (Groups) kept.lonely) Check.same(i, kept.right);
    }
}
