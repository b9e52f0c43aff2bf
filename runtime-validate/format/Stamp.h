#ifndef CUDA_TIDY_RUNTIME_VALIDATE_FORMAT_STAMP_H
#define CUDA_TIDY_RUNTIME_VALIDATE_FORMAT_STAMP_H

#include "runtime-validate/support/Mapping.h"

namespace cudatidy::runtime {

/// The `format` and `version` members with which every stored file begins.
struct Stamp {
  const char *Format;
  int Version;

  /// The members of \p Body, after the stamp.
  Json apply(const Json &Body) const;
  /// Parses \p Text, if it is of this format and not newer.
  Result<Json> open(std::string_view Text) const;
  Failure reject(const std::string &Path, const std::string &Why) const;

  template <typename T> Result<T> read(const std::string &Path) const {
    Result<Json> Document = readDocument(Path);
    if (!Document)
      return Document.failure();
    Result<T> Value = fromJson<T>(*Document);
    if (!Value)
      return reject(Path, Value.message());
    return Value;
  }
  Result<Json> readDocument(const std::string &Path) const;
};

} // namespace cudatidy::runtime

#endif
