// Library methods that the compiler builds itself. Each gives exactly the result of the method that it replaces.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "jit/frontend/method_parser.h"
#include "jit/frontend/parse_allocations.h"
#include "runtime/link/site.h"

namespace moka::jit {

// One call that is being expanded: its arguments, and the parser's means of building it.
class Intrinsic {
 public:
  // The call's value, which is nullptr for void. Empty if the call is left as it is, with nothing built that matters.
  using Expansion = std::optional<Node*>;

  struct Row {
    std::string_view holder;
    std::string_view name;
    std::string_view descriptor;  // Empty for every overload.
    Expansion (*build)(Intrinsic&);
  };

  static Expansion expand(MethodParser& parser, Method& target, const Arguments& arguments);
  // A virtual call of hashCode(), which for most classes that reach it is the identity hash.
  static Expansion expandVirtualHashCode(MethodParser& parser, Site& site, const Arguments& arguments);

  Graph& graph;
  Builder& b;
  VmOracle& oracle;
  Method& method;
  const Arguments& arguments;  // With the receiver.

  Node* operator[](size_t index) const { return arguments[index]; }

  // Checks that send a failing call back to the interpreter. They may be used only while canTrap().
  bool canTrap() const { return !parser_.hasFailed(TrapReason::Intrinsic); }
  Node* expect(Condition condition) { return parser_.speculate(condition, TrapReason::Intrinsic); }
  Node* expectNonNull(Node* object) {
    return b.refine(object, expect({Cond::Ne, object, graph.null()}), {nullptr, false, true});
  }

  // Passes the method's own arguments.
  Node* callLeaf(const void* function, Type type, Alias writes);
  // For a static native method whose C function reads only its primitive arguments. Empty until it has been called.
  static Expansion callPureNative(Intrinsic& call);
  // The method that makes the call, at depth 0, and those that it is inlined into. nullptr past the root.
  Method* enclosingMethod(int depth) const;

  // Joins the present path and its value with paths that call the method itself.
  Node* orElseCall(Node* value, std::initializer_list<Block*> slowPaths);

  Node* newInstance(Class* klass) { return jit::newInstance(parser_, klass); }
  Node* newArray(Node* klass, BasicType element, Node* length) {
    return jit::newArray(parser_, klass, element, length);
  }
  // The caller writes every element before the next frame state.
  Node* newUnclearedArray(Node* klass, BasicType element, Node* length) {
    Node* array = newArray(klass, element, length);
    array->set<payload::Uncleared>(true);
    return array;
  }
  Node* newBox(Class* klass, Node* value) { return jit::newBox(parser_, klass, value); }
  Node* replaceByRefined(Node* value, Node* refined) { return parser_.frame.replaceByRefined(value, refined); }
  // The class that the invoke names, such as "[I".
  std::string_view namedClass() const;

 private:
  Intrinsic(MethodParser& parser, Method& method, const Arguments& arguments)
      : graph(parser.graph),
        b(parser.b),
        oracle(parser.oracle),
        method(method),
        arguments(arguments),
        parser_(parser) {}

  MethodParser& parser_;
};

std::span<const Intrinsic::Row> mathIntrinsics();
std::span<const Intrinsic::Row> objectIntrinsics();
std::span<const Intrinsic::Row> arrayIntrinsics();
std::span<const Intrinsic::Row> numberIntrinsics();
std::span<const Intrinsic::Row> reflectionIntrinsics();
// The accessors of jdk.internal.misc.Unsafe are too many for rows, and are known by the pattern of their names.
Intrinsic::Expansion expandUnsafe(Intrinsic& call);

Node* classInMirror(Builder& b, Node* mirror);
Node* loadClassKind(Builder& b, Node* klass);

// The identity hash in a non-null object's mark word. Adds the path on which it has none yet to `unhashed`.
Node* loadIdentityHash(Builder& b, Node* object, Block*& unhashed);

}  // namespace moka::jit
