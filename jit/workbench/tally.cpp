#include "jit/workbench/tally.h"

#include <algorithm>

namespace moka::jit::workbench::report {
namespace {

using Kind = CallTree::Frame::Kind;
using sampler::Sample;
using sampling::FrameType;

// Threads that differ only in a number count as one.
std::string labelOfThread(const Sample& sample) {
  std::string name = sample.threadName.data();
  std::erase_if(name, [](char c) { return c >= '0' && c <= '9'; });
  return "thread " + name;
}

}  // namespace

CallTree::Frame Tally::labelled(const std::string& text) {
  auto [entry, isNew] = labelIndices_.try_emplace(text, labels.size());
  if (isNew) labels.push_back(text);
  return {Kind::Label, entry->second};
}

void Tally::add(const Sample& sample, MethodTable& methods) {
  switch (sample.place) {
    case Sample::Place::Interpreter: byLevel[kInterpreterLevel]++; break;
    case Sample::Place::Compiler: inCompilers++; break;
    case Sample::Place::Runtime: inRuntime++; break;
    case Sample::Place::Compiled:
      byLevel[sample.level]++;
      inCode[sample.codeId].all++;
      inCode[sample.codeId].byOffset[sample.offset]++;
  }
  addStack(sample, methods);
  if (sample.place != Sample::Place::Runtime) addCall(sample, methods);
}

void Tally::addStack(const Sample& sample, MethodTable& methods) {
  CallTree::NodeId node = CallTree::kRoot;
  if (sample.javaFrames().empty()) {
    node = tree.child(node, labelled(labelOfThread(sample)));
  } else if (!sample.isWhole) {
    node = tree.child(node, labelled("older frames unknown"));
  }
  for (auto frame = sample.javaFrames().rbegin(); frame != sample.javaFrames().rend(); ++frame) {
    CallTree::NodeId parent = std::exchange(node, tree.child(node, {Kind::Method, methods.idOf(*frame->method)}));
    if (node == parent) break;
    tree.nodes[node].byType[static_cast<size_t>(frame->type)]++;
  }
  for (auto address = sample.nativeFrames().rbegin(); address != sample.nativeFrames().rend(); ++address)
    node = tree.child(node, {Kind::Address, *address});
  tree.nodes[node].self++;
}

void Tally::addCall(const Sample& sample, MethodTable& methods) {
  std::span frames = sample.javaFrames();
  auto callee = std::ranges::find_if(frames, [](Sample::JavaFrame it) { return it.type != FrameType::Inlined; });
  if (frames.end() - callee < 2) return;
  Sample::JavaFrame caller = callee[1];
  if (caller.type == FrameType::Compiled || caller.type == FrameType::Inlined)
    inCallee[methods.siteOf(*caller.method, caller.bci)]++;
}

}  // namespace moka::jit::workbench::report
