package shop;

/** Three kinds, so that calls are profiled, speculated on and deoptimised in each deployment. */
interface Item {
    long price();

    record Plain(int cents) implements Item {
        public long price() {
            return cents;
        }
    }

    record Weighed(int cents, int pounds) implements Item {
        public long price() {
            return cents * pounds;
        }
    }

    record Pair(Item full, Item halved) implements Item {
        public long price() {
            return full.price() + halved.price() / 2;
        }
    }

    final class Refused extends Exception {}

    static Item of(int code) throws Refused {
        if (code % 251 == 0) throw new Refused();
        return switch (code % 3) {
            case 0 -> new Plain(code % 97);
            case 1 -> new Weighed(code % 89, code % 5);
            default -> new Pair(new Plain(code % 97), new Plain(code % 83));
        };
    }
}
