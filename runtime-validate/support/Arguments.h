#ifndef CUDA_TIDY_RUNTIME_VALIDATE_SUPPORT_ARGUMENTS_H
#define CUDA_TIDY_RUNTIME_VALIDATE_SUPPORT_ARGUMENTS_H

#include "runtime-validate/support/System.h"
#include <cstdint>

namespace cudatidy::runtime {

/// A command line, consumed from the left. The first mistake ends the reading.
class Arguments {
public:
  explicit Arguments(Command Words) : Words(std::move(Words)) {}

  bool more() const { return Next < Words.size() && !Mistake; }
  /// Each of these consumes the next argument if it is the option \p Name. A
  /// value follows after a space or an equals sign.
  bool flag(std::string_view Name);
  bool text(std::string_view Name, std::string &Value);
  bool list(std::string_view Name, std::vector<std::string> &Values);
  /// A positive number, which may end in K, M or G for powers of 1024.
  bool number(std::string_view Name, uint64_t &Value);

  std::string take() { return Words[Next++]; }
  Command takeAll();
  void rejectNext();
  Status status() const { return Mistake ? Status(*Mistake) : Success; }

private:
  Command Words;
  size_t Next = 0;
  std::optional<Failure> Mistake;
};

} // namespace cudatidy::runtime

#endif
