#ifndef CUDA_TIDY_RUNTIME_VALIDATE_GPU_WORKSPACE_H
#define CUDA_TIDY_RUNTIME_VALIDATE_GPU_WORKSPACE_H

#include "runtime-validate/gpu/Device.h"

namespace cudatidy::runtime {

/// Made-up values. Negative ones reach both sides of a branch; positive ones
/// keep a root or a logarithm from hiding a mistake behind NaN.
enum class Inputs { Mixed, Positive };
/// What surrounds the buffers. A result that depends on it read too far.
enum class Padding { Positive, Negative };

struct PlacedBuffer {
  Device::Allocation Memory;
  Span Before;
  Span Data;
  Span After;
  /// Null unless the kernel reads it as a texture.
  std::shared_ptr<const uint64_t> Texture;
};

/// The buffers of a job on the device, each between two guard zones.
class Workspace {
public:
  Workspace(Device &Gpu, const Job &Work);

  /// Outputs are filled too, so an element that is not written shows.
  void fillData(Inputs Values);
  void fillGuards(Padding Values);
  void copyDataFrom(const Workspace &Other);
  const std::vector<PlacedBuffer> &buffers() const { return Placed; }

  /// A launch of one program on these buffers, ready to be queued.
  class Launcher {
  public:
    Launcher(const Workspace &Memory, const Program &Code);
    void queue();
    /// Waits for the end, and returns the seconds until then. A fault is blamed
    /// on the program.
    double run();

  private:
    Device &Gpu;
    const Program &Code;
    Handle Function;
    std::vector<std::string> Values;
    std::vector<LaunchAttribute> Attributes;
  };

private:
  const std::string &recordedContent(size_t Index);

  Device &Gpu;
  const Job &Work;
  std::vector<PlacedBuffer> Placed;
  std::map<size_t, std::string> Recorded;
};

inline Outcome faultOf(const Program &Code) {
  return Code.IsOriginal ? Outcome::OriginalFaults : Outcome::Faults;
}

} // namespace cudatidy::runtime

#endif
