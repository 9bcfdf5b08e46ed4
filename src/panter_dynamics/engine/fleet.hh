// Many vehicles that do not meet, stepped on threads. None shares anything that changes, so the
// threads' number and order make no difference.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "panter_dynamics/engine/fast.hh"
#include "panter_dynamics/engine/rows.hh"

namespace panter {

class Fleet {
 public:
  Fleet(const std::vector<std::shared_ptr<const FastModel>>& models, const std::vector<Pose>& poses,
        std::size_t threads)
      : threads_(threads), models_(models) {
    for (std::size_t i = 0; i < models.size(); ++i) {
      starts_.push_back(MakeFastStepper(models[i], poses.at(i)));
    }
    ForEach([&](std::size_t i) {
      starts_[i].Lower();
      starts_[i].Settle(poses[i]);
    });
    vehicles_ = starts_;
    width_ = RowWidth(starts_.at(0));
    rows_.resize(Size() * Width());
    ForEach([&](std::size_t i) { Note(i); });
  }

  std::size_t Size() const { return starts_.size(); }

  /// `command_of(i)` is each vehicle's. One with a fault stays as it is.
  template <typename CommandOf>
  void Drive(CommandOf command_of, long periods) {
    const auto drive = [&](std::size_t i) {
      if (vehicles_[i].memory.fault) return;
      vehicles_[i].Drive(command_of(i), periods);
      Note(i);
    };
    ForEach(drive, periods < kLongDrive);
  }

  void Reset(const bool* mask) {
    Masked(mask, [&](std::size_t i) {
      vehicles_[i] = starts_[i];
      Note(i);
    });
  }

  void Fail(int part, const bool* mask) {
    Masked(mask, [&](std::size_t i) { vehicles_[i].Fail(part); });
  }

  /// The numbers in a row of `Read`.
  std::size_t Width() const { return width_; }

  void Read(double* rows) {
    const std::lock_guard lock(busy_);
    std::copy(rows_.begin(), rows_.end(), rows);
  }

 private:
  static constexpr long kLongDrive = 20;  // periods

  /// The vehicles that one thread has yet to step. Each is on a cache line of its own.
  struct alignas(64) Share {
    std::atomic<std::size_t> next;
    std::size_t end;
  };

  void Note(std::size_t i) {
    double* next = &rows_[i * width_];
    PutRow(next, vehicles_[i]);
  }

  /// What vehicle `i` needs and `last` lacks. The one after it may be another thread's, so nothing
  /// of that is read.
  void PrefetchFor(std::size_t i, std::size_t last) const {
    if (i + 1 < Size()) Prefetch(vehicles_[i + 1], *models_[i + 1]);
    for (int wheel = 0; wheel < 4; ++wheel) {
      const Corner& own = models_[i]->parameters.corners[wheel];
      const Corner& other = models_[last]->parameters.corners[wheel];
      if (own.wheel != other.wheel) Prefetch(*own.wheel);
      if (own.driveline != other.driveline) Prefetch(*own.driveline);
      models_[i]->ground.Prefetch(vehicles_[i].memory.laws.wheels[wheel].hub.position);
    }
  }

  template <typename... Objects>
  static void Prefetch(const Objects&... objects) {
    for (const auto& [start, size] :
         {std::pair<const void*, std::size_t>(&objects, sizeof objects)...}) {
      for (std::size_t at = 0; at < size; at += 64) {
        __builtin_prefetch(static_cast<const char*>(start) + at, 0, 2);
      }
    }
  }

  template <typename Work>
  void Masked(const bool* mask, Work work) {
    const std::lock_guard lock(busy_);
    for (std::size_t i = 0; i < Size(); ++i) {
      if (mask[i]) work(i);
    }
  }

  /// Most of a short piece of work would go in waiting for memory, so a thread then claims its next
  /// vehicle early, and has it fetched meanwhile.
  template <typename Work>
  void ForEach(Work work, bool is_short = false) {
    const std::lock_guard lock(busy_);
    const std::size_t count = std::min(threads_, Size());
    std::vector<Share> shares(count);
    for (std::size_t t = 0; t < count; ++t) {
      shares[t].next = t * Size() / count;
      shares[t].end = (t + 1) * Size() / count;
    }
    // A thread starts on the vehicles that it had last time, which its core's cache may still hold.
    // Then it helps the others, since a crash costs far more than a drive.
    const auto take_turns = [&](std::size_t own) {
      for (std::size_t t = own; t < own + count; ++t) {
        Share& share = shares[t % count];
        for (std::size_t i = share.next++; i < share.end;) {
          const std::size_t next = is_short ? share.next++ : share.end;
          if (next < share.end) PrefetchFor(next, i);
          work(i);
          i = is_short ? next : share.next++;
        }
      }
    };
    std::vector<std::thread> helpers;
    try {
      while (helpers.size() + 1 < count) helpers.emplace_back(take_turns, helpers.size() + 1);
    } catch (const std::system_error&) {
      // The system has no more threads to give, so these do it all.
    }
    take_turns(0);
    for (std::thread& helper : helpers) helper.join();
  }

  std::size_t threads_, width_ = 0;
  std::vector<std::shared_ptr<const FastModel>> models_;
  std::vector<double> rows_;
  std::vector<FastStepper> starts_, vehicles_;
  /// Python's own lock is released meanwhile.
  std::mutex busy_;
};

}  // namespace panter
