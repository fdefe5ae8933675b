"""Reads a heap dump, and insists that it is whole: each record has its length, and each id leads somewhere."""
import gzip
import struct
from collections import namedtuple

FORMATS = {2: "Q", 4: "?", 5: "H", 6: "f", 7: "d", 8: "b", 9: "h", 10: "i", 11: "q"}
REFERENCE = 2
ROOTS = {0xFF: ("other", "Q"), 1: ("jni global", "QQ"), 2: ("jni local", "QIi"), 3: ("frame", "QIi"), 5: ("class", "Q"),
         7: ("monitor", "Q"), 8: ("thread", "QII")}

Class = namedtuple("Class", "name super statics fields")
Object = namedtuple("Object", "type values")


class Reader:
    def __init__(self, data):
        self.data = data
        self.at = 0

    def __bool__(self):
        return self.at < len(self.data)

    def take(self, count):
        self.at += count
        assert self.at <= len(self.data)
        return self.data[self.at - count:self.at]

    def read(self, layout):
        return struct.unpack(">" + layout, self.take(struct.calcsize(">" + layout)))


class Dump:
    def __init__(self, path):
        self.names, self.class_names, self.frames, self.traces = {}, {}, {}, {}
        self.classes, self.objects, self.references, self.roots = {}, {}, {}, []
        data = path.read_bytes()
        file = Reader(gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data)
        assert file.read("19sIQ")[:2] == (b"JAVA PROFILE 1.0.2\0", 8)
        while file:
            tag, _, length = file.read("BII")
            self.read_record(tag, Reader(file.take(length)))
        assert tag == 0x2C
        targets = {target for targets in self.references.values() for target in targets}
        assert targets.union(root[1] for root in self.roots) - {0} <= self.references.keys()

    def read_record(self, tag, body):
        if tag == 0x01:
            name, text = body.read(f"Q{len(body.data) - 8}s")
            self.names[name] = text.decode(errors="replace")
        elif tag == 0x02:
            _, klass, _, name = body.read("IQIQ")
            self.class_names[klass] = self.names[name]
        elif tag == 0x04:
            frame, name, *_ = body.read("QQQQIi")
            self.frames[frame] = self.names[name]
        elif tag == 0x05:
            _, thread, count = body.read("III")
            self.traces[thread] = [self.frames[frame] for frame in body.read(f"{count}Q")]
        while tag == 0x1C and body:
            self.read_heap_record(body)
        assert not body

    def add(self, address, references):
        assert address not in self.references
        self.references[address] = references

    def read_heap_record(self, body):
        tag, = body.read("B")
        if tag == 0x20:
            self.read_class(body)
        elif tag == 0x21:
            self.read_instance(body)
        elif tag == 0x22:
            address, _, length, klass = body.read("QIIQ")
            self.objects[address] = Object(self.class_names[klass], body.read(f"{length}Q"))
            self.add(address, self.objects[address].values)
        elif tag == 0x23:
            address, _, length, kind = body.read("QIIB")
            self.objects[address] = Object("[" + FORMATS[kind], body.read(f"{length}{FORMATS[kind]}"))
            self.add(address, ())
        else:
            self.roots.append((ROOTS[tag][0], *body.read(ROOTS[tag][1])))

    def read_class(self, body):
        address, _, *references, _, _, _, constants, count = body.read("QIQQQQQQIHH")
        assert constants == 0
        statics = {}
        for _ in range(count):
            name, kind = body.read("QB")
            statics[self.names[name]], = body.read(FORMATS[kind])
            references += [statics[self.names[name]]] if kind == REFERENCE else []
        fields = [body.read("QB") for _ in range(body.read("H")[0])]
        self.classes[address] = Class(self.class_names[address], references[0], statics, fields)
        self.add(address, references)

    def read_instance(self, body):
        address, _, klass, length = body.read("QIQI")
        content, values, references, holder = Reader(body.take(length)), {}, [klass], klass
        while holder:
            for name, kind in self.classes[holder].fields:
                value, = content.read(FORMATS[kind])
                values.setdefault(self.names[name], value)
                references += [value] if kind == REFERENCE else []
            holder = self.classes[holder].super
        assert not content
        self.objects[address] = Object(self.class_names[klass], values)
        self.add(address, references)

    def instances(self, name):
        return {address: found.values for address, found in self.objects.items() if found.type == name}

    def statics(self, name):
        return next(klass.statics for klass in self.classes.values() if klass.name == name)

    def reachable(self):
        found, pending = {0}, [root[1] for root in self.roots]
        while pending:
            if (address := pending.pop()) not in found:
                found.add(address)
                pending += self.references[address]
        return found - {0}
