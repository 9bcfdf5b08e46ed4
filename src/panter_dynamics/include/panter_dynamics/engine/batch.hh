// Many independent vehicles, stepped on several threads. The vehicles share nothing that changes,
// so the number and the order of the threads do not affect the results.
#pragma once

#include <atomic>
#include <mutex>
#include <utility>

#include "panter_dynamics/engine/fast_engine.hh"
#include "panter_dynamics/engine/thread_team.hh"

namespace panter {

class Batch {
 public:
  /// One record for each vehicle. Python keeps these without a copy, so they never change once
  /// `Read` could have returned them. Each change of the vehicles makes new records.
  using Records = std::shared_ptr<StateRecord[]>;

  Batch(const std::vector<std::shared_ptr<const FastModel>>& models, const std::vector<Pose>& poses,
        std::size_t threads)
      : threads_(std::min(threads, models.size())), models_(models), records_(NewRecords()) {
    for (std::size_t i = 0; i < models.size(); ++i) {
      initial_.push_back(MakeFastStepper(models[i], poses.at(i)));
    }
    ParallelFor([&](std::size_t i) { SettleInitial(i, poses[i]); });
    vehicles_ = initial_;
    ParallelFor([&](std::size_t i) { UpdateRecord(i); });
  }

  std::size_t Size() const { return models_.size(); }

  /// `command_of(i)` gives the command for vehicle i. A vehicle with a fault does not move.
  template <typename CommandOf>
  void Drive(CommandOf command_of, long periods) {
    const std::lock_guard lock(mutex_);
    records_ = NewRecords();
    const auto drive = [&](std::size_t i) {
      if (!vehicles_[i].state.fault) vehicles_[i].Drive(command_of(i), periods);
      UpdateRecord(i);
    };
    ParallelFor(drive, periods < kMaxPeriodsToPrefetch);
  }

  /// `mask` has one flag for each vehicle.
  void Reset(const bool* mask) {
    ForEachMasked(mask, [&](std::size_t i) {
      vehicles_[i] = initial_[i];
      UpdateRecord(i);
    });
  }

  /// The next `Reset` of vehicle `i`, and every later one, puts it at rest at this pose.
  void SetStart(std::size_t i, const Pose& pose) {
    const std::lock_guard lock(mutex_);
    initial_.at(i) = MakeFastStepper(models_.at(i), pose);
    SettleInitial(i, pose);
  }

  void Fail(std::size_t part, const bool* mask) {
    ForEachMasked(mask, [&](std::size_t i) { vehicles_[i].Fail(part); });
  }

  /// Calls `visit(i, vehicle)` for each vehicle in turn. It may change the vehicle's state.
  template <typename Visit>
  void ForEachVehicle(Visit visit) {
    const std::lock_guard lock(mutex_);
    records_ = NewRecords();
    for (std::size_t i = 0; i < Size(); ++i) {
      visit(i, vehicles_[i]);
      UpdateRecord(i);
    }
  }

  Records Read() {
    const std::lock_guard lock(mutex_);
    return records_;
  }

 private:
  /// A shorter drive spends most of its time waiting for memory, unless that is prefetched.
  static constexpr long kMaxPeriodsToPrefetch = 20;

  /// The vehicles that one thread has still to step. Each queue has a cache line of its own.
  struct alignas(64) WorkQueue {
    std::atomic<std::size_t> next;
    std::size_t end;
  };

  void SettleInitial(std::size_t i, const Pose& pose) {
    initial_[i].SettleOnePeriod();
    initial_[i].Settle(pose);
  }

  /// The memory is not cleared. That would be work for one thread, while the others wait.
  Records NewRecords() const {
    void* memory = operator new(Size() * sizeof(StateRecord));
    return Records(static_cast<StateRecord*>(memory), [](void* each) { operator delete(each); });
  }

  void UpdateRecord(std::size_t i) {
    records_[i] = {vehicles_[i].Read(), vehicles_[i].state.fault};
  }

  /// Prefetches the parts of vehicle `i` that vehicle `last` does not share. It also prefetches the
  /// vehicle after `i`, but reads nothing of it, because another thread may be stepping it.
  void PrefetchVehicle(std::size_t i, std::size_t last) const {
    if (i + 1 < Size()) {
      // The ruts are left out. They are large, and only a vehicle in soil reads them.
      const FastStepper& next = vehicles_[i + 1];
      PrefetchRange(&next, &next.state.vehicle.ruts);
      PrefetchRange(&next.state.vehicle.ruts + 1, &next + 1);
      const FastModel& model = *models_[i + 1];
      Prefetch(model.multibody, model.vehicle, model.ground);
    }
    const VehicleModel &own = models_[i]->vehicle, &other = models_[last]->vehicle;
    if (&own.wheels != &other.wheels) Prefetch(own.wheels);
    if (&own.driveline != &other.driveline) Prefetch(own.driveline);
    if (&own.suspension != &other.suspension) Prefetch(own.suspension);
    for (int wheel = 0; wheel < 4; ++wheel) {
      models_[i]->ground.Prefetch(Lane(vehicles_[i].state.vehicle.wheels.hub.position, wheel));
    }
  }

  template <typename... Objects>
  static void Prefetch(const Objects&... objects) {
    (PrefetchRange(&objects, &objects + 1), ...);
  }

  static void PrefetchRange(const void* start, const void* end) {
    constexpr int kCacheLine = 64;  // bytes
    for (auto* line = static_cast<const char*>(start); line < end; line += kCacheLine) {
      __builtin_prefetch(line, 0, 2);
    }
  }

  template <typename Work>
  void ForEachMasked(const bool* mask, Work work) {
    const std::lock_guard lock(mutex_);
    const Records before = std::exchange(records_, NewRecords());
    std::copy_n(before.get(), Size(), records_.get());
    for (std::size_t i = 0; i < Size(); ++i) {
      if (mask[i]) work(i);
    }
  }

  /// Calls `work(i)` for each vehicle. With `prefetch`, a thread claims its next vehicle early, so
  /// that its memory is loaded during the present one's work.
  template <typename Work>
  void ParallelFor(Work work, bool prefetch = false) {
    const std::size_t count = threads_.Size();
    std::vector<WorkQueue> queues(count);
    for (std::size_t t = 0; t < count; ++t) {
      queues[t].next = t * Size() / count;
      queues[t].end = (t + 1) * Size() / count;
    }
    // A thread starts with the same vehicles as last time, which may still be in its core's cache.
    // Then it steals work from the others, because a vehicle that crashes takes much longer.
    threads_.Run([&](std::size_t own) {
      for (std::size_t t = own; t < own + count; ++t) {
        WorkQueue& queue = queues[t % count];
        for (std::size_t i = queue.next++; i < queue.end;) {
          const std::size_t next = prefetch ? queue.next++ : queue.end;
          if (next < queue.end) PrefetchVehicle(next, i);
          work(i);
          i = prefetch ? next : queue.next++;
        }
      }
    });
  }

  ThreadTeam threads_;
  std::vector<std::shared_ptr<const FastModel>> models_;
  Records records_;
  std::vector<FastStepper> initial_, vehicles_;
  /// Python's global lock is released during a call, so this keeps two calls apart.
  std::mutex mutex_;
};

}  // namespace panter
