#ifndef CUDA_TIDY_RUNTIME_VALIDATE_FORMAT_FORMULA_H
#define CUDA_TIDY_RUNTIME_VALIDATE_FORMAT_FORMULA_H

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace cudatidy::runtime {

using VariableLookup =
    std::function<std::optional<int64_t>(const std::string &)>;

/// Evaluates an integer formula in postfix form, such as `$n 255 + 256 /`.
/// The operators are `+ * / % & | ^ << >> < ==`, and `?` after a condition and
/// two values. Division rounds down. Gives nothing if the formula is malformed,
/// overflows, divides by zero or names an unknown variable.
std::optional<int64_t> evaluateFormula(const std::string &Formula,
                                       const VariableLookup &Variable);

} // namespace cudatidy::runtime

#endif
