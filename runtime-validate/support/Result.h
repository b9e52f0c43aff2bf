#ifndef CUDA_TIDY_RUNTIME_VALIDATE_SUPPORT_RESULT_H
#define CUDA_TIDY_RUNTIME_VALIDATE_SUPPORT_RESULT_H

#include <optional>
#include <string>
#include <utility>
#include <variant>

namespace cudatidy::runtime {

/// A message for the user that names the cause.
struct Failure {
  std::string Message;
};

/// A value, or the reason why there is none.
template <typename T> class [[nodiscard]] Result {
public:
  Result(T Value) : Value(std::move(Value)) {}
  Result(Failure Reason) : Reason(std::move(Reason)) {}

  explicit operator bool() const { return Value.has_value(); }
  T &operator*() { return *Value; }
  const T &operator*() const { return *Value; }
  T *operator->() { return &*Value; }
  const T *operator->() const { return &*Value; }
  const Failure &failure() const { return Reason; }
  const std::string &message() const { return Reason.Message; }

private:
  std::optional<T> Value;
  Failure Reason;
};

using Status = Result<std::monostate>;
inline constexpr std::monostate Success;

} // namespace cudatidy::runtime

#endif
