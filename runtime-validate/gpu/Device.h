#ifndef CUDA_TIDY_RUNTIME_VALIDATE_GPU_DEVICE_H
#define CUDA_TIDY_RUNTIME_VALIDATE_GPU_DEVICE_H

#include "runtime-validate/gpu/DriverApi.h"
#include "runtime-validate/gpu/Job.h"
#include <map>
#include <memory>

namespace cudatidy::runtime {

/// An array on the device.
struct Span {
  DeviceAddress Start = 0;
  uint64_t Count = 0;
  ElementType Type = ElementType::Int8;

  uint64_t bytes() const { return Count * layoutOf(Type).Bytes; }
};

/// The arguments of madeUpElement().
struct Pattern {
  uint64_t Seed = 0;
  double Low = 0;
  double High = 0;
  bool Whole = false;
};

/// The first visible GPU. No method returns an error: a failure is sent as the
/// job's final reply, and ends the worker.
class Device {
public:
  Device();

  const DriverApi &api() const { return Api; }
  /// Says what a failure means from now on, a crash or a hang included.
  void blame(Outcome Meaning);
  [[noreturn]] void abandon(const std::string &Cause) const;
  void check(int Error) const;
  void synchronize() const { check(Api.Synchronize(nullptr)); }

  DeviceInfo describe() const;
  int attribute(int Which) const;
  Handle function(const std::string &Cubin, const std::string &Symbol);

  /// Freed with its last copy.
  using Allocation = std::shared_ptr<const DeviceAddress>;
  Allocation allocate(uint64_t Bytes);

  /// The helper kernels, which need loadHelpers() first.
  void loadHelpers(const std::string &Cubin);
  void fill(const Span &Array, const Pattern &Values);
  Mismatch compare(const Span &Expected, const Span &Actual);
  void evictCache();
  void keepBusy();

  uint64_t element(const Span &Array, uint64_t Index) const;

private:
  template <typename... Values>
  void runHelper(const char *Name, uint64_t Threads, Values... Passed);

  static DriverApi loadDriver();

  DriverApi Api;
  int Ordinal = 0;
  Outcome Blamed = Outcome::NotRun;
  std::map<std::string, Handle> Modules;
  std::string Helpers;
  Allocation Totals;
  Allocation Evictor;
  uint64_t EvictorWords = 0;
  uint64_t MaxBlocks = 1;
};

} // namespace cudatidy::runtime

#endif
