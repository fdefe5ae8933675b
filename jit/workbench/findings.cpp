#include "jit/workbench/findings.h"

#include "jit/base/output.h"
#include "jit/workbench/native_names.h"

namespace moka::jit::workbench::report {
namespace {

using Kind = CallTree::Frame::Kind;

// Merges the addresses of one native function, and leaves out those that are in none: a library without frame pointers
// gives such. Each node is a row of one flat list, in which a label has a negative number.
void addTree(Json& findings, const Tally& tally) {
  std::vector<std::string> labels;
  for (const std::string& label : tally.labels) labels.push_back("[" + standardText(label) + "]");
  std::unordered_map<std::string, size_t> labelsByName;
  std::unordered_map<uint64_t, std::optional<size_t>> labelsByAddress;
  auto labelAt = [&](uint64_t address) {
    auto [known, isNew] = labelsByAddress.try_emplace(address);
    if (std::string name = isNew ? nameOfNativeCode(address) : ""; !name.empty()) {
      if (labelsByName.try_emplace(name, labels.size()).second) labels.push_back(standardText(name));
      known->second = labelsByName[name];
    }
    return known->second;
  };

  CallTree merged;
  std::vector<CallTree::NodeId> ids{CallTree::kRoot};
  for (const CallTree::Node& node : std::span(tally.tree.nodes).subspan(1)) {
    CallTree::NodeId id = ids[node.parent];
    if (node.frame.kind != Kind::Address) {
      id = merged.child(id, node.frame);
      merged.nodes[id].byType = node.byType;
    } else if (std::optional<size_t> label = labelAt(node.frame.value)) {
      id = merged.child(id, {Kind::Label, *label});
    }
    merged.nodes[id].self += node.self;
    ids.push_back(id);
  }

  std::vector<int64_t> cells;
  for (const CallTree::Node& node : std::span(merged.nodes).subspan(1)) {
    auto value = static_cast<int64_t>(node.frame.value);
    cells.insert(cells.end(), {node.parent, node.frame.kind == Kind::Method ? value : ~value, node.self, node.byType[0],
                               node.byType[1], node.byType[2]});
  }
  findings["tree"] = cells;
  findings["labels"] = labels;
}

template <typename Outcome>
struct Decided {
  const CompilationData* by = nullptr;
  const Decision<Outcome>* decision = nullptr;
};

// A site may be in many pieces of code. For each, this takes the decision of the code that has run most, or else of the
// latest at the highest level.
template <typename Outcome>
std::map<Site, Decided<Outcome>> mainDecisions(const Data& data, std::vector<Decision<Outcome>> Decisions::*list,
                                               auto isWanted) {
  auto rankOf = [&](const CompilationData& it) {
    return std::tuple(tierAt(it.level).optimizes, data.tally.countIn(it.id), it.level, it.id);
  };
  std::map<Site, Decided<Outcome>> found;
  for (const CompilationData& compilation : data.compilations) {
    for (const Decision<Outcome>& decision : *compilation.decisions.*list) {
      if (!isWanted(decision)) continue;
      Decided<Outcome>& best = found[decision.site];
      if (best.by == nullptr || rankOf(compilation) > rankOf(*best.by)) best = {&compilation, &decision};
    }
  }
  return found;
}

// The cells with which each table begins.
Json rowAt(Site site, int compilation, PositionId position, const auto&... rest) {
  return row(site.method, site.bci, site.line, compilation, position, rest...);
}

Json callsOf(const Data& data) {
  auto isHotCall = [&](const auto& call) { return !call.outcome.isInlined && data.tally.inCallee.contains(call.site); };
  return rows(mainDecisions(data, &Decisions::calls, isHotCall), [&](const auto& entry) {
    auto [by, call] = entry.second;
    return rowAt(call->site, by->id, call->position, call->outcome.callee, call->outcome.reason,
                 data.tally.inCallee.at(call->site));
  });
}

Json loopsOf(const Data& data) {
  return rows(mainDecisions(data, &Decisions::loops, [](const auto&) { return true; }), [](const auto& entry) {
    auto [by, loop] = entry.second;
    return rowAt(loop->site, by->id, loop->position, loop->outcome.isVectorized, loop->outcome.obstacle);
  });
}

// A row for each site and class. Its fate is what the code that made most of its bytes has decided. Code below level 3
// decides nothing, and then the row tells what optimised code does there, if there is any.
Json allocationsOf(const Data& data) {
  struct Total {
    uint64_t bytes = 0;
    uint64_t mostBytes = 0;
    const AllocationKey* most = nullptr;
  };
  std::map<std::pair<Site, std::string_view>, Total> totals;
  for (const auto& [key, bytes] : data.tally.allocatedBytes) {
    Total& total = totals[{key.site, key.className}];
    total.bytes += bytes;
    if (bytes >= total.mostBytes) std::tie(total.mostBytes, total.most) = std::pair(bytes, &key);
  }
  std::unordered_map<int, const CompilationData*> compilations;
  for (const CompilationData& compilation : data.compilations) compilations[compilation.id] = &compilation;
  auto elsewhere = mainDecisions(data, &Decisions::allocations, [](const auto&) { return true; });

  return rows(totals, [&](const auto& entry) {
    const AllocationKey& key = *entry.second.most;
    Decided<AllocationFate> decided = tierAt(key.level).optimizes ? Decided<AllocationFate>() : elsewhere[key.site];
    if (const CompilationData* maker = compilations[key.codeId]) {
      for (const auto& it : maker->decisions->allocations) {
        bool isBetter = decided.decision == nullptr || it.outcome.fate == std::string_view("heap");
        if (it.site == key.site && isBetter) decided = {maker, &it};
      }
    }
    auto [by, decision] = decided;
    return rowAt(key.site, by != nullptr ? by->id : key.codeId, by != nullptr ? decision->position : kNoPosition,
                 standardText(key.className), entry.second.bytes, key.level,
                 by != nullptr ? decision->outcome.fate : "",
                 by != nullptr ? standardText(decision->outcome.reason) : "");
  });
}

}  // namespace

Json findingsOf(const Data& data) {
  Json findings{{"allocations", allocationsOf(data)}, {"calls", callsOf(data)}, {"loops", loopsOf(data)}};
  addTree(findings, data.tally);
  return findings;
}

}  // namespace moka::jit::workbench::report
