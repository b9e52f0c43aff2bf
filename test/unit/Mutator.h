#ifndef CUDA_TIDY_TEST_UNIT_MUTATOR_H
#define CUDA_TIDY_TEST_UNIT_MUTATOR_H

#include <array>
#include <cstdlib>
#include <random>
#include <string>
#include <string_view>

namespace cudatidy {

/// Damages valid input at random, the same way in every run.
class Mutator {
public:
  /// How many inputs a test tries; CUDA_TIDY_FUZZ_SCALE multiplies \p Usual.
  static unsigned long rounds(unsigned long Usual) {
    const char *Scale = std::getenv("CUDA_TIDY_FUZZ_SCALE");
    return Usual * (Scale ? std::strtoul(Scale, nullptr, 10) : 1);
  }

  size_t below(size_t Limit) { return Random() % Limit; }

  std::string mutate(std::string Text) {
    for (size_t Changes = 1 + below(3); Changes > 0; --Changes)
      change(Text);
    return Text;
  }

private:
  void change(std::string &Text) {
    size_t At = below(Text.size() + 1);
    size_t Length = below(12);
    switch (below(6)) {
    case 0:
      Text.erase(At, Length);
      return;
    case 1:
      Text.replace(At, 1, 1, static_cast<char>(below(256)));
      return;
    case 2:
      Text.insert(At, Text.substr(below(Text.size() + 1), Length));
      return;
    case 3:
      Text.insert(At, Awkward[below(Awkward.size())]);
      return;
    default:
      return replaceValue(Text, At);
    }
  }

  /// Keeps JSON well formed, so that the damage gets past its parser.
  void replaceValue(std::string &Text, size_t From) {
    size_t Colon = Text.find("\":", From);
    if (Colon != std::string::npos)
      Text.replace(Colon + 2, Text.find_first_of(",}]", Colon) - Colon - 2,
                   Values[below(Values.size())]);
  }

  static constexpr auto Awkward = std::to_array<std::string_view>(
      {"\"", "\\", ",", "=", "(", "[", "{", " ", "\n", "@", "../", "/", "-",
       "\xFF", "\\u0000", "\\ud800"});
  static constexpr auto Values = std::to_array<std::string_view>(
      {"0", "1", "-1", "4294967295", "18446744073709551616", "1e308", "null",
       "true", "[]", "{}", "\"\"", "\"/\"", "\"../../..\"", "\"C:\\\\\"",
       "{\"hex\":\"f\"}"});

  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
  std::mt19937 Random{1};
};

} // namespace cudatidy

#endif
