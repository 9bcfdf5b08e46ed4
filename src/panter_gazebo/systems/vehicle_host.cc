// The Gazebo system that runs a vehicle's other systems for as long as the vehicle exists.
//
// Fortress never unloads a system. After its model is removed, gz_ros2_control would keep the name
// of its controller manager, and would log an error for each joint at every step. So each <system>
// element is loaded here instead, and is destroyed with the model. Harmonic does unload systems.
// There, this host keeps them from being loaded again at each reset.
//
// The files in <folder> tell the launch what has happened. panter_worlds/running_vehicles.py
// describes them.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iomanip>
#include <optional>

#include "gazebo.hh"

namespace panter {

class VehicleHost : public gazebo::System,
                    public gazebo::ISystemConfigure,
                    public gazebo::ISystemPreUpdate,
                    public gazebo::ISystemUpdate,
                    public ISystemReset {
 public:
  void Configure(const Entity& model, const std::shared_ptr<const sdf::Element>& sdf, Ecm& ecm,
                 gazebo::EventManager& events) override {
    model_ = model;
    folder_ = sdf->Get<std::string>("folder");
    // With no launch, gz_ros2_control would block Gazebo for ever, waiting for the description.
    if (HasLaunchEnded()) return;
    for (auto each = sdf->FindElement("system"); each; each = each->GetNextElement("system")) {
      try {
        Load(each, ecm, events);
      } catch (const std::exception& error) {
        failure_ = "Gazebo cannot load the plugin " + each->Get<std::string>("filename") + ": " +
                   error.what();
        systems_.clear();
        return;
      }
    }
  }

  void PreUpdate(const gazebo::UpdateInfo& info, Ecm& ecm) override {
    if (is_unloaded_) return;
    // The last step's PostUpdate runs here, where the world is still as that step left it. Gazebo
    // gives a thread to each system with a PostUpdate, and that thread would outlive the vehicle.
    for (const auto& system : systems_) {
      auto* post_update = system->QueryInterface<gazebo::ISystemPostUpdate>();
      if (post_update && last_step_) post_update->PostUpdate(*last_step_, ecm);
    }
    for (const auto& system : systems_) {
      auto* pre_update = system->QueryInterface<gazebo::ISystemPreUpdate>();
      if (pre_update) pre_update->PreUpdate(info, ecm);
    }
    last_step_ = info;

    if (Clock::now() < next_report_) return;
    next_report_ = Clock::now() + kReportPeriod;
    WritePose(gazebo::worldPose(model_, ecm));
    if (systems_.empty() || HasLaunchEnded()) ecm.RequestRemoveEntity(model_);
  }

  /// Harmonic destroys this system together with its model, so no later PreUpdate would come.
  void Update(const gazebo::UpdateInfo&, Ecm& ecm) override {
    if (!ecm.HasEntitiesMarkedForRemoval()) return;
    ecm.EachRemoved<components::Model>([this](Entity model, const components::Model*) {
      if (model == model_) Unload();
      return true;
    });
  }

  void Reset(const gazebo::UpdateInfo& info, Ecm& ecm) override {
    last_step_.reset();
    for (const auto& system : systems_) {
      if (auto* reset = system->QueryInterface<ISystemReset>()) reset->Reset(info, ecm);
    }
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds kReportPeriod{100};

  void Load(const sdf::ElementConstPtr& sdf, Ecm& ecm, gazebo::EventManager& events) {
    common::SystemPaths paths;
    for (const std::string& path : gazebo::SystemLoader().PluginPaths()) paths.AddPluginPaths(path);
    const std::string library = paths.FindSharedLibrary(sdf->Get<std::string>("filename"));
    if (library.empty()) throw std::runtime_error("its library was not found");
    // The library is never closed, because ROS keeps threads and static objects in it.
    if (!dlopen(library.c_str(), RTLD_LAZY | RTLD_NODELETE)) throw std::runtime_error(dlerror());
    loader_.LoadLib(library);
    const std::string name = sdf->Get<std::string>("name");
    auto system = std::make_unique<plugin::PluginPtr>(loader_.Instantiate(name));
    if (!*system) throw std::runtime_error(library + " has no " + name);
    // The instance is leaked if this throws. gz_ros2_control's destructor would crash then.
    plugin::PluginPtr* instance = system.release();
    (*instance)->QueryInterface<gazebo::ISystemConfigure>()->Configure(model_, sdf, ecm, events);
    system.reset(instance);
    systems_.push_back(*system);
  }

  void Unload() {
    systems_.clear();
    pose_file_.close();
    std::ofstream(folder_ / "removed.partial") << failure_;
    // The folder is gone already if the whole simulation is ending.
    std::error_code ignored;
    std::filesystem::rename(folder_ / "removed.partial", folder_ / "removed.txt", ignored);
    std::filesystem::remove(folder_ / "pose.txt", ignored);
    is_unloaded_ = true;
  }

  /// The launch holds a file lock, which the kernel releases even if the launch is killed.
  bool HasLaunchEnded() const {
    const auto path = std::filesystem::path(folder_).replace_extension("lock");
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    const bool is_free = flock(file, LOCK_SH | LOCK_NB) == 0;
    close(file);
    return is_free;
  }

  /// The line has a fixed length and is overwritten in place, so a reader always finds a whole one.
  void WritePose(const math::Pose3d& pose) {
    if (!pose_file_.is_open()) {
      pose_file_.imbue(std::locale::classic());
      pose_file_.open(folder_ / "pose.txt");
    }
    pose_file_.seekp(0) << std::scientific << std::setprecision(9);
    for (const double value : {pose.X(), pose.Y(), pose.Z(), pose.Yaw()}) {
      pose_file_ << std::setw(20) << value;
    }
    pose_file_ << std::endl;
  }

  Entity model_ = gazebo::kNullEntity;
  std::filesystem::path folder_;
  std::ofstream pose_file_;
  std::string failure_;
  plugin::Loader loader_;
  std::vector<plugin::PluginPtr> systems_;
  std::optional<gazebo::UpdateInfo> last_step_;
  Clock::time_point next_report_;
  bool is_unloaded_ = false;
};

}  // namespace panter

PANTER_ADD_PLUGIN(panter::VehicleHost, panter::gazebo::System,
                  panter::VehicleHost::ISystemConfigure, panter::VehicleHost::ISystemPreUpdate,
                  panter::VehicleHost::ISystemUpdate, panter::ISystemReset)
