// Adding, removing and finding a thread take the same time however many there are.
#include <algorithm>

#include "runtime/object/well_known.h"
#include "runtime/thread/thread_list.h"
#include "runtime/thread/threads.h"

namespace moka {
namespace {

bool isLiveJavaThread(Thread& thread) {
  return thread.javaThread != nullptr && threads::of(thread.javaThread) == &thread;
}

}  // namespace

ThreadList& ThreadList::instance() {
  static ThreadList list;
  return list;
}

void ThreadList::add(Thread& thread) {
  thread.listing.index = threads.size();
  thread.listing.serial = ++added_;
  thread.listing.javaId = 0;
  threads.push_back(&thread);
  withoutId_.insert(&thread);
}

void ThreadList::remove(Thread& thread) {
  threads[thread.listing.index] = threads.back();
  threads.back()->listing.index = thread.listing.index;
  threads.pop_back();
  withoutId_.erase(&thread);
  byId_.erase(thread.listing.javaId);
}

std::vector<Thread*> ThreadList::liveJavaThreads() const {
  std::vector<Thread*> found = threads;
  std::erase_if(found, [](Thread* thread) { return !isLiveJavaThread(*thread); });
  std::ranges::sort(found, {}, [](Thread* thread) { return thread->listing.serial; });
  return found;
}

Thread* ThreadList::findById(int64_t id) {
  std::erase_if(withoutId_, [&](Thread* thread) {
    int64_t own = isLiveJavaThread(*thread) ? thread->javaThread->at<int64_t>(offsets.Thread_tid) : 0;
    if (own != 0) byId_[thread->listing.javaId = own] = thread;
    return own != 0;
  });
  auto found = byId_.find(id);
  return found != byId_.end() && isLiveJavaThread(*found->second) ? found->second : nullptr;
}

}  // namespace moka
