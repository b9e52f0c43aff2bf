#ifndef CUDA_TIDY_TOOL_REPORT_JSONTEXT_H
#define CUDA_TIDY_TOOL_REPORT_JSONTEXT_H

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

namespace cudatidy {

/// \p Bytes for people to read, with what is not UTF-8 replaced.
inline std::string readable(llvm::StringRef Bytes) {
  return llvm::json::isUTF8(Bytes) ? Bytes.str() : llvm::json::fixUTF8(Bytes);
}

inline void printIndented(const llvm::json::Value &Json,
                          llvm::raw_ostream &Out) {
  Out << llvm::formatv("{0:2}", Json) << "\n";
}

} // namespace cudatidy

#endif
