#include "stepper/lockstep.hh"

#include <csignal>
#include <exception>
#include <ignition/common/Console.hh>
#include <ignition/gazebo/Events.hh>
#include <ignition/gazebo/System.hh>
#include <ignition/gazebo/components/Model.hh>
#include <ignition/gazebo/components/Name.hh>
#include <sdf/Root.hh>
#include <sdf/parser.hh>
#include <stdexcept>

namespace panter {
namespace {

namespace gazebo = ignition::gazebo;

/// A Server takes over SIGINT and SIGTERM. This gives them back when it goes out of scope.
class KeepSignals {
 public:
  KeepSignals() {
    sigaction(SIGINT, nullptr, &interrupt_);
    sigaction(SIGTERM, nullptr, &terminate_);
  }
  ~KeepSignals() {
    sigaction(SIGINT, &interrupt_, nullptr);
    sigaction(SIGTERM, &terminate_, nullptr);
  }

 private:
  struct sigaction interrupt_, terminate_;
};

}  // namespace

class Lockstep::Hook : public gazebo::System,
                       public gazebo::ISystemConfigure,
                       public gazebo::ISystemPreUpdate {
 public:
  void Configure(const Entity&, const std::shared_ptr<const sdf::Element>&, Ecm& entities,
                 gazebo::EventManager& events) override {
    ecm = &entities;
    events_ = &events;
  }

  void PreUpdate(const gazebo::UpdateInfo& info, Ecm&) override {
    // A window's pause button would keep Run from ever returning.
    if (info.paused) events_->Emit<gazebo::events::Pause>(false);
    if (info.paused || failure) return;
    // An exception must not unwind through the server, which would then seem to be running still.
    try {
      (*before)(std::chrono::duration<double>(info.dt).count());
    } catch (...) {
      failure = std::current_exception();
    }
  }

  Ecm* ecm = nullptr;
  const std::function<void(double)>* before = nullptr;
  std::exception_ptr failure;

 private:
  gazebo::EventManager* events_ = nullptr;
};

Lockstep::Lockstep(const std::string& sdf) : hook_(std::make_shared<Hook>()) {
  gazebo::ServerConfig config;
  config.SetSdfString(sdf);
  const KeepSignals keep;
  server_ = std::make_unique<gazebo::Server>(config);
  // Fortress logs a false error about a system that comes from no <plugin> element.
  const int verbosity = ignition::common::Console::Verbosity();
  ignition::common::Console::SetVerbosity(0);
  const bool added = server_->AddSystem(hook_).value_or(false);
  ignition::common::Console::SetVerbosity(verbosity);
  if (!added || !hook_->ecm) {
    throw std::runtime_error("Gazebo could not load the world; its reasons are printed above");
  }
}

Lockstep::~Lockstep() {
  const KeepSignals keep;
  server_.reset();
}

void Lockstep::Run(std::size_t steps, const std::function<void(double)>& before) {
  if (steps == 0) return;  // To the server, zero means for ever.
  hook_->before = &before;
  const bool ran = server_->Run(true, steps, false);
  if (hook_->failure) std::rethrow_exception(std::exchange(hook_->failure, nullptr));
  if (!ran) throw std::runtime_error("Gazebo refused to step");
}

Ecm& Lockstep::Entities() { return *hook_->ecm; }

gazebo::Model Lockstep::ModelNamed(const std::string& name) {
  const gazebo::Model model(
      Entities().EntityByComponents(gazebo::components::Model(), gazebo::components::Name(name)));
  if (!model.Valid(Entities())) throw std::runtime_error("the world has no model " + name);
  return model;
}

std::string UrdfToSdf(const std::string& urdf) {
  const auto document = std::make_shared<sdf::SDF>();
  sdf::init(document);
  sdf::Errors errors;
  if (!sdf::readString(urdf, document, errors)) {
    throw std::runtime_error("cannot convert the URDF" +
                             (errors.empty() ? "" : ": " + errors.front().Message()));
  }
  return document->Root()->ToString("");
}

}  // namespace panter
