#ifndef CUDA_TIDY_RUNTIME_VALIDATE_SUPPORT_TEXT_H
#define CUDA_TIDY_RUNTIME_VALIDATE_SUPPORT_TEXT_H

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cudatidy::runtime {

__attribute__((format(printf, 1, 2))) std::string format(const char *Pattern,
                                                         ...);
bool consumePrefix(std::string_view &Text, std::string_view Prefix);
bool contains(std::string_view Text, std::string_view Part);
/// The parts of \p Text that are not empty.
std::vector<std::string> split(std::string_view Text, char Separator);
std::optional<int64_t> parseInteger(std::string_view Digits, int Radix = 10);
/// "1 case", "2 cases".
std::string counted(uint64_t Count, const std::string &Noun);

std::string toHex(std::string_view Bytes);
std::optional<std::string> fromHex(std::string_view Digits);

/// \p Symbol as C++ spells it, or unchanged if it is not mangled.
std::string demangled(const std::string &Symbol);
/// Whether two symbols name one kernel. Clang and nvcc mangle the names of
/// `static` kernels and of anonymous namespaces differently.
bool sameKernel(const std::string &Left, const std::string &Right);
/// The qualified name alone: no return type, template arguments or parameters.
std::string plainName(const std::string &Symbol);

} // namespace cudatidy::runtime

#endif
