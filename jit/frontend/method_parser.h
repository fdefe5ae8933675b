// Turns one method's bytecode into IR, by abstract interpretation of its blocks in order. A call that is inlined gets
// a parser of its own, which builds into the same graph. Folding happens as nodes are made, so constants and exact
// types reach the inlining decisions that depend on them.
//
// Invariant: while a bytecode is parsed, what it has popped is still in the slots until it pushes. So it makes all its
// checks first, and their frame state re-executes it.
#pragma once

#include <optional>
#include <vector>

#include "jit/frontend/block_map.h"
#include "jit/frontend/compilation.h"
#include "jit/ir/builder.h"
#include "runtime/code/profile.h"
#include "runtime/link/site.h"
#include "runtime/thread/thread.h"

namespace moka::jit {

using Arguments = std::vector<Node*>;

// What all the parsers of one compilation share.
struct ParseContext {
  // A trusted final field of an object allocated in this graph, and the value that its constructor gave it.
  struct Captured {
    Node* object;
    Field* field;
    Node* value;
  };

  Compilation& compilation;
  Builder builder;
  std::vector<Captured> captured;
  bool hasAllocations = false;  // So far.
};

class MethodParser {
 public:
  // The ways out of a method. Its lock is released on each.
  struct Exits {
    std::vector<Arrival> returns;
    std::vector<Arrival> throws;
  };

  MethodParser(ParseContext& context, Method& method, MethodParser* caller, int entryBci);

  void parseRoot();

 private:
  friend class Intrinsic;

  // The abstract frame.
  struct Slots {
    std::vector<Node*> values;  // Locals, then the operand stack.
    int depth = 0;
    std::vector<Node*> locks;
  };
  struct Edge {
    Block* block;
    Slots slots;
  };
  struct BlockEntry {
    std::vector<Edge> edges;  // Those that wait for the block to be parsed.
    Block* header = nullptr;  // Once a loop header is parsed, with the values that it began with.
    Slots headerSlots;
  };
  // A class that the profile has seen, and its share of the executions.
  struct SeenClass {
    Class* klass;
    float share;
  };

  // method_parser.cpp: blocks, slots and frame states.
  void setArguments(const Arguments& arguments);
  void enterOsr();
  void parseBody();
  void parseBlock(BytecodeBlock& block);
  void goTo(BytecodeBlock& target);
  void closeLoop(BlockEntry& entry);
  void mergeEdges(std::vector<Edge>& edges);
  void openLoop(BytecodeBlock& block, BlockEntry& entry);
  void noteLoopExit(const BytecodeBlock& target, uint32_t count);
  void countDown(int32_t* counter, FrameState* state);
  void moveTo(int bci);
  bool isLive(int bci, int local) const;
  FrameState* makeState(int bci, int depth, bool afterCall);
  FrameState* stateBefore();
  // On a side of a branch, lets escape analysis allocate here. The interpreter could take over at this bci.
  void addCheckpoint(int bci, int depth);
  void push(Node* value);
  Node* popValue();  // Of any width.
  void setLocal(int index, Node* value);
  // Puts a better known form of a value into the slots that hold it.
  Node* improve(Node* value, Node* refined);
  Trap blame(TrapReason reason) const { return {&method_, bci_, reason}; }
  bool hasFailed(TrapReason reason) const { return oracle_.hasFailed(blame(reason)); }
  Node* speculate(Condition condition, TrapReason reason);
  void trap(TrapReason reason) { b_.trap(blame(reason), stateBefore()); }
  void increment(uint32_t& counter);

  // parse_bytecodes.cpp
  void parseInstruction(const Instruction& instruction);
  void shuffleStack(const BytecodeInfo& info);
  void parseArithmetic(Op op);
  void parseConstant(int index);
  void parseReturn();
  Node* narrow(BasicType type, Node* value);

  // parse_branches.cpp
  void parseIf(const Instruction& instruction, Cond cond, Node* left, Node* right);
  void learnFrom(Condition holds, Node* proof);
  void parseSwitch(const Instruction& instruction);
  void parseRet(const Instruction& instruction);

  // parse_exceptions.cpp
  // Goes on where the condition holds, and otherwise throws what the stub raises. Returns the proof.
  Node* require(Condition condition, TrapReason reason, CodeAddress raise, std::initializer_list<Node*> arguments = {});
  Node* nullCheck(Node* object);
  bool needsCleanup() const;
  OnException onRareException() const { return needsCleanup() ? OnException::Deoptimize : OnException::Unwind; }
  Node* callRuntime(CodeAddress stub, Type type, std::initializer_list<Node*> arguments);
  Node* addCall(Node* call);
  void dispatchException(Node* exception);
  void throwInInterpreter(Node* exception);
  void throwToCaller();

  // parse_objects.cpp
  // The site if it can be linked now, with its class initialised from here on. Otherwise nullptr.
  Site* linkedSite();
  // Links the site when the code runs, and yields the Site*; or traps, where that is not expected to happen.
  Node* linkLate();
  Node* siteClass();
  void parseField(const Instruction& instruction);
  void parseUnlinkedField(BasicType type, Node* object, Node* value, bool isStatic);
  Node* loadField(Node* object, Field& field);
  void storeField(Node* object, Field& field, Node* value);
  Node* checkIndex(Node* array, Node* index);
  void parseArrayLoad(BasicType element);
  void parseArrayStore(BasicType element);
  void checkArrayStore(Node* array, Node* value);
  Node* newInstance(Class* klass);
  Node* newArray(Node* klass, BasicType element, Node* length);
  Node* newBox(Class* klass, Node* value);  // nullptr if valueOf() is better parsed.
  void parseNew();
  void parseNewArray(Node* klass, BasicType element);
  void parseSmallMatrix(Class* klass);
  void parseMultiArray(int dimensions);
  void lock(Node* object, int resumeBci);
  void parseMonitorExit();
  void unlockMethod();

  // parse_type_checks.cpp
  void profileClass(Node* object);
  // The classes seen here, likeliest first, and whether they were the only ones.
  std::vector<SeenClass> seenClasses(Node* object, bool& isComplete);
  Node* speculateOnClass(Node* object, Class* klass);
  Node* speculateOnProfile(Node* object, Class* tested);
  void parseCheckCast();
  void parseInstanceOf();

  // parse_calls.cpp
  void parseInvoke(const Instruction& instruction);
  Node* invokeUnlinked(const Instruction& instruction, Arguments& arguments);
  Node* invokeVirtually(Site& site, Arguments& arguments);
  Node* invokeByProfile(Site& site, Arguments& arguments);
  Node* invokeThroughTable(Site& site, Arguments& arguments);
  Node* requireInterface(Node* receiver, Site& site);
  Method* onlyTarget(Node* receiver, Method& method);
  Node* invokeDirectly(Method& target, Arguments& arguments);
  Method* targetOfHandle(Method& primitive, Arguments& arguments);
  Node* call(Node* callee, const Arguments& arguments);

  // inlining.cpp
  // nullptr if the target is to be inlined.
  const char* reasonNotToInline(Method& target, const Arguments& arguments) const;
  std::optional<Node*> tryInline(Method& target, const Arguments& arguments);

  ParseContext& context_;
  Compilation& compilation_;
  Graph& graph_;
  VmOracle& oracle_;
  Builder& b_;
  Method& method_;
  MethodParser* caller_;
  FrameState* callerState_ = nullptr;
  int depth_;         // Of inlining.
  int chargedDepth_;  // The same, without the plumbing of method handles.
  const SlotLiveness& liveness_;
  MethodProfile* profile_;
  BlockMap blocks_;
  std::vector<BlockEntry> entries_;  // By block order.
  size_t nextBlock_ = 0;             // No earlier block has waiting edges.
  Exits exits_;
  double entryFrequency_ = b_.block->frequency;

  BytecodeBlock* block_ = nullptr;
  Slots slots_;
  int bci_ = 0;
  int depthBefore_ = 0;
  FrameState* stateBefore_ = nullptr;
  std::string_view resultDescriptor_;  // Of the invoke being parsed.
  Node* receiver_ = nullptr;           // Unknown in a loop that is entered in the middle.
  bool setsFinalField_ = false;
};

}  // namespace moka::jit
