// A bundle has to build with nothing but the CUDA Toolkit, so it brings its own
// JSON. Strings are bytes: one that is not part of a UTF-8 sequence is written
// as the lone surrogate U+DC80 to U+DCFF, and read back as it was.

#ifndef CUDA_TIDY_RUNTIME_VALIDATE_SUPPORT_JSON_H
#define CUDA_TIDY_RUNTIME_VALIDATE_SUPPORT_JSON_H

#include "runtime-validate/support/Result.h"
#include <cstdint>
#include <string_view>
#include <vector>

namespace cudatidy::runtime {

struct Json {
  enum class Kind { Null, Boolean, Integer, Real, String, Array, Object };

  Kind Is = Kind::Null;
  /// Also holds a Boolean.
  int64_t Integer = 0;
  double Real = 0;
  std::string String;
  /// The elements of an array, or the values of an object's `Keys`.
  std::vector<Json> Items;
  std::vector<std::string> Keys;

  static Result<Json> parse(std::string_view Text);
  /// On one line, unless \p Indented.
  std::string str(bool Indented = false) const;

  const Json *member(std::string_view Key) const;
  void add(std::string Key, Json Value);
};

/// The length of the UTF-8 sequence that starts \p Text; 0 if it is not one.
size_t utf8Length(std::string_view Text);

} // namespace cudatidy::runtime

#endif
