// A whole Gazebo server, for a window or for a world with systems and models of its own. The first
// server in a process does not step until its network discovery has run for two seconds.
#pragma once

#include <csignal>
#include <exception>

#include "stepper/lockstep.hh"

namespace panter {

/// A Server replaces the handlers of SIGINT and SIGTERM. This restores them in its destructor.
class SignalGuard {
 public:
  SignalGuard() {
    sigaction(SIGINT, nullptr, &interrupt_);
    sigaction(SIGTERM, nullptr, &terminate_);
  }
  ~SignalGuard() {
    sigaction(SIGINT, &interrupt_, nullptr);
    sigaction(SIGTERM, &terminate_, nullptr);
  }

 private:
  struct sigaction interrupt_, terminate_;
};

/// The system that calls `before` ahead of each of the server's steps.
class StepHook : public gazebo::System,
                 public gazebo::ISystemConfigure,
                 public gazebo::ISystemPreUpdate,
                 public ISystemReset {
 public:
  void Configure(const Entity&, const std::shared_ptr<const sdf::Element>&, Ecm& entities,
                 gazebo::EventManager& events) override {
    ecm = &entities;
    events_ = &events;
  }

  void PreUpdate(const gazebo::UpdateInfo& info, Ecm&) override {
    // A window's pause button would prevent Run from returning.
    if (info.paused && before) events_->Emit<gazebo::events::Pause>(false);
    if (info.paused || failure || was_reset) return;
    // An exception must not unwind through the server, which would then seem to be running still.
    try {
      (*before)(std::chrono::duration<double>(info.dt).count());
    } catch (...) {
      failure = std::current_exception();
    }
  }

  /// Gazebo's own reset replaces the components, so every pointer to one becomes invalid.
  void Reset(const gazebo::UpdateInfo&, Ecm&) override { was_reset = true; }

  bool was_reset = false;
  Ecm* ecm = nullptr;
  const std::function<void(double)>* before = nullptr;
  std::exception_ptr failure;

 private:
  gazebo::EventManager* events_ = nullptr;
};

class ServedWorld : public Lockstep {
 public:
  explicit ServedWorld(const std::string& sdf) {
    gazebo::ServerConfig config;
    config.SetSdfString(sdf);
    const SignalGuard guard;
    server_ = std::make_unique<gazebo::Server>(config);
    // Fortress logs a false error about a system that comes from no <plugin> element.
    const int verbosity = common::Console::Verbosity();
    common::Console::SetVerbosity(0);
    const bool added = server_->AddSystem(hook_).value_or(false);
    common::Console::SetVerbosity(verbosity);
    if (!added || !hook_->ecm) {
      throw std::runtime_error("Gazebo could not load the world; its reasons are printed above");
    }
  }

  ~ServedWorld() override {
    const SignalGuard guard;
    server_.reset();
  }

  void Run(std::size_t steps, const std::function<void(double)>& before) override {
    if (steps == 0) return;  // To the server, zero means for ever.
    hook_->before = &before;
    const bool ran = server_->Run(true, steps, false);
    hook_->before = nullptr;
    if (hook_->failure) std::rethrow_exception(std::exchange(hook_->failure, nullptr));
    ThrowIfReset();
    if (!ran) throw std::runtime_error("Gazebo refused to step");
  }

  void Refresh() override {
    server_->RunOnce(true);
    ThrowIfReset();
  }

  Ecm& Entities() override { return *hook_->ecm; }

 private:
  void ThrowIfReset() const {
    if (!hook_->was_reset) return;
    throw std::runtime_error(
        "Gazebo's world was reset from outside, so this run cannot go on. Use Simulation.reset.");
  }

  std::shared_ptr<StepHook> hook_ = std::make_shared<StepHook>();
  std::unique_ptr<gazebo::Server> server_;
};

}  // namespace panter
