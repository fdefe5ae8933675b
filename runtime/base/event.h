// Lets a lower layer announce that something has happened, without knowing who wants to hear of it.
#pragma once

#include <atomic>
#include <functional>

namespace moka {

// Listeners run on the announcing thread, in the order in which they were added. Any thread may add one at any time,
// and none is ever removed. An Event needs no constructor to run, so a static initialiser may listen to it.
template <typename... Arguments>
class Event {
 public:
  void listen(std::function<void(Arguments...)> function) {
    auto* added = new Listener{std::move(function)};
    std::atomic<Listener*>* end = &first_;
    for (Listener* found = nullptr; !end->compare_exchange_strong(found, added); found = nullptr) end = &found->next;
  }

  // Lets the announcer skip the work of preparing the arguments.
  bool hasListeners() const { return first_.load() != nullptr; }

  void announce(Arguments... arguments) const {
    for (Listener* listener = first_.load(); listener != nullptr; listener = listener->next.load()) {
      listener->function(arguments...);
    }
  }

 private:
  struct Listener {
    std::function<void(Arguments...)> function;
    std::atomic<Listener*> next = nullptr;
  };

  std::atomic<Listener*> first_ = nullptr;
};

// A static object that adds a listener when the VM is loaded.
struct Subscription {
  template <typename... Arguments, typename Function>
  Subscription(Event<Arguments...>& event, Function function) {
    event.listen(function);
  }
};

}  // namespace moka
