// Intrinsics are library methods that the compiler replaces by IR of its own, or by a call to a leaf. Each gives
// exactly the result of the method that it replaces.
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
  // The value of an expanded call, which is nullptr for a void method. Empty if the call is to be compiled normally;
  // nothing with an effect may have been built then.
  using Expansion = std::optional<Node*>;

  struct Row {
    std::string_view holder;
    std::string_view name;
    std::string_view descriptor;  // Empty for every overload.
    Expansion (*build)(Intrinsic&);
  };

  // Builds the call as an intrinsic, if the target is one.
  static Expansion expand(MethodParser& parser, Method& target, const Arguments& arguments);
  // Builds a virtual call of hashCode() with a fast path, which reads the identity hash if the class does not override
  // the method.
  static Expansion expandVirtualHashCode(MethodParser& parser, Site& site, const Arguments& arguments);

  Graph& graph;
  Builder& b;
  VmOracle& oracle;
  Method& method;
  const Arguments& arguments;  // With the receiver.

  Node* operator[](size_t index) const { return arguments[index]; }

  // expect() adds a guard, whose failure makes the interpreter run the call. It may be used only if canTrap(), which is
  // false once such a guard has failed here.
  bool canTrap() const { return !parser_.hasFailed(TrapReason::Intrinsic); }
  Node* expect(Condition condition) { return parser_.speculate(condition, TrapReason::Intrinsic); }
  Node* expectNonNull(Node* object) {
    return b.refine(object, expect({Cond::Ne, object, graph.null()}), {nullptr, false, true});
  }

  // Returns the boolean, for a branch that is to go by these counts instead of its profile.
  Node* withOwnCounts(Node* value, uint32_t timesFalse, uint32_t timesTrue);

  // Calls a leaf with the method's own arguments.
  Node* callLeaf(const void* function, Type type, Alias writes);
  // Calls a static native method's C function directly, without JNI. That function must read only its primitive
  // arguments. Empty until the method has been linked by a first call.
  static Expansion callPureNative(Intrinsic& call);
  // The method that makes the call, at depth 0, and those that it is inlined into. nullptr past the root.
  Method* enclosingMethod(int depth) const;
  Method& rootMethod() const { return parser_.rootMethod(); }

  // Finishes an intrinsic that has slow paths. Those call the real method, and are then merged with the present path
  // and its `value`.
  Node* orElseCall(Node* value, std::initializer_list<Block*> slowPaths);

  Node* newInstance(Class* klass) { return jit::newInstance(parser_, klass); }
  Node* newArray(Node* klass, BasicType element, Node* length) {
    return jit::newArray(parser_, klass, element, length);
  }
  // Allocates an array without zeroing it. The caller must write every element before the next frame state.
  Node* newUnclearedArray(Node* klass, BasicType element, Node* length) {
    Node* array = newArray(klass, element, length);
    array->set<payload::Uncleared>(true);
    return array;
  }
  Node* newBox(Class* klass, Node* value) { return jit::newBox(parser_, klass, value); }
  Node* replaceByRefined(Node* value, Node* refined) { return parser_.frame.replaceByRefined(value, refined); }
  // The state for an allocation that the intrinsic builds itself.
  FrameState* stateForAllocation() {
    parser_.context.hasAllocations = true;
    return parser_.frame.stateBefore();
  }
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
std::span<const Intrinsic::Row> copyIntrinsics();
std::span<const Intrinsic::Row> numberIntrinsics();
std::span<const Intrinsic::Row> reflectionIntrinsics();
std::span<const Intrinsic::Row> threadIntrinsics();
// The operations of the Vector API, whose parameters differ between releases.
Intrinsic::Expansion expandVectorOperation(Intrinsic& call);
// The accessors of jdk.internal.misc.Unsafe are too many for rows, and are known by the pattern of their names.
Intrinsic::Expansion expandUnsafe(Intrinsic& call);

// Loads the Class* from a java.lang.Class object.
Node* classInMirror(Builder& b, Node* mirror);
Node* loadMirrorOf(Builder& b, Node* klass);
Node* loadClassKind(Builder& b, Node* klass);

// Loads the identity hash from a non-null object's mark word. Sets `unhashed` to the block for when it has none yet.
Node* loadIdentityHash(Builder& b, Node* object, Block*& unhashed);

}  // namespace moka::jit
