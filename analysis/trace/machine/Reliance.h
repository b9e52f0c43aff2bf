#ifndef CUDA_TIDY_ANALYSIS_TRACE_MACHINE_RELIANCE_H
#define CUDA_TIDY_ANALYSIS_TRACE_MACHINE_RELIANCE_H

namespace cudatidy {

/// Whether a trace may use the models that are good enough for a finding but
/// not for a fix, and whether it did. If not, it serves both views.
class Reliance {
public:
  explicit Reliance(bool IsAllowed) : IsAllowed(IsAllowed) {}

  /// Asks leave to use such a model now.
  bool begin() { return WasUsed = IsAllowed; }
  bool isAllowed() const { return IsAllowed; }
  bool wasUsed() const { return WasUsed; }

private:
  const bool IsAllowed;
  bool WasUsed = false;
};

} // namespace cudatidy

#endif
