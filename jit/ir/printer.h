// The IR's text form, which parser.h reads back. Values are renumbered in the order of their definition.
//
//   b0:
//     v0 = Parameter ref #0
//     Guard ne v0 null trap=NullCheck@1 [ p.C::m@1 v0 _ | v0 | ]
//     v1 = Load i32 v0 i32:0 mem=i32+12 alias=16
//     Branch lt v1 i32:10 -> b1=0.9 b2=0.1
//   b3( b1 b2 ):
//     v2 = Phi i32 v1 i32:0
//
// A frame state lists locals, stack and locks, and then its virtual objects in braces. Its callers follow it.
// After the pass `final`, a block's heading also has its `frequency=`, and `cold` if it is.
#pragma once

#include <string>

#include "jit/ir/graph.h"

namespace moka::jit {

inline constexpr const char* kTypeNames[] = {"void", "i32", "i64", "f32", "f64", "ref"};
inline constexpr const char* kCondNames[] = {"eq", "ne",    "lt",      "ge",      "le",
                                             "gt", "below", "aboveeq", "beloweq", "above"};
inline constexpr const char* kMemoryTypeNames[] = {"i8",  "u8",  "i16", "u16",     "i32",   "u32",
                                                   "i64", "f32", "f64", "heapref", "rawref"};
inline constexpr const char* kOrderingNames[] = {"plain", "volatile", "ordered"};
inline constexpr const char* kOnExceptionNames[] = {"unwind", "deoptimize", "catch"};

constexpr bool hasCond(Op op) { return op == Op::Compare || op == Op::Select || op == Op::Guard || op == Op::Branch; }

std::string toText(const Graph& graph);
// The line that opens a block, such as `b3( b1 b2 ):`.
std::string headingOf(const Block& block);

// Prints one node, with only its innermost frame state. Values are named by their ids and not renumbered, so lines can
// be compared from pass to pass.
std::string lineOf(const Graph& graph, const Node& node);

}  // namespace moka::jit
