#include "runtime-validate/support/Text.h"
#include <algorithm>
#include <charconv>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cxxabi.h>

namespace cudatidy::runtime {

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): for the format checks.
std::string format(const char *Pattern, ...) {
  va_list Arguments;
  va_start(Arguments, Pattern);
  char *Buffer = nullptr;
  int Length = vasprintf(&Buffer, Pattern, Arguments);
  va_end(Arguments);
  if (Length < 0)
    return Pattern;
  std::string Text(Buffer, Length);
  std::free(Buffer);
  return Text;
}

bool consumePrefix(std::string_view &Text, std::string_view Prefix) {
  if (Text.substr(0, Prefix.size()) != Prefix)
    return false;
  Text.remove_prefix(Prefix.size());
  return true;
}

bool contains(std::string_view Text, std::string_view Part) {
  return Text.find(Part) != std::string_view::npos;
}

std::vector<std::string> split(std::string_view Text, char Separator) {
  std::vector<std::string> Parts;
  while (!Text.empty()) {
    size_t End = std::min(Text.find(Separator), Text.size());
    if (End > 0)
      Parts.emplace_back(Text.substr(0, End));
    Text.remove_prefix(std::min(End + 1, Text.size()));
  }
  return Parts;
}

std::optional<int64_t> parseInteger(std::string_view Digits, int Radix) {
  int64_t Value = 0;
  const char *End = Digits.data() + Digits.size();
  auto Read = std::from_chars(End - Digits.size(), End, Value, Radix);
  if (Read.ec != std::errc() || Read.ptr != End)
    return std::nullopt;
  return Value;
}

std::string counted(uint64_t Count, const std::string &Noun) {
  return std::to_string(Count) + " " + Noun + (Count == 1 ? "" : "s");
}

std::string toHex(std::string_view Bytes) {
  std::string Digits;
  for (char Byte : Bytes)
    Digits += format("%02x", static_cast<unsigned char>(Byte));
  return Digits;
}

std::optional<std::string> fromHex(std::string_view Digits) {
  if (Digits.size() % 2 != 0)
    return std::nullopt;
  std::string Bytes;
  for (size_t I = 0; I < Digits.size(); I += 2) {
    std::optional<int64_t> Byte = parseInteger(Digits.substr(I, 2), 16);
    if (!Byte || *Byte < 0)
      return std::nullopt;
    Bytes += static_cast<char>(*Byte);
  }
  return Bytes;
}

std::string demangled(const std::string &Symbol) {
  // Without the prefix, a kernel called `f` would come back as `float`.
  if (Symbol.compare(0, 2, "_Z") != 0)
    return Symbol;
  char *Buffer = abi::__cxa_demangle(Symbol.c_str(), nullptr, nullptr, nullptr);
  std::string Name = Buffer ? Buffer : Symbol;
  std::free(Buffer);
  return Name;
}

/// Where a template argument is a static function, Clang's symbol spells
/// `&(f(int))` and nvcc's `&_INTERNAL_file::f`. This makes both `&f`.
static std::string comparableName(const std::string &Symbol) {
  std::string Name = demangled(Symbol);
  for (size_t At; (At = Name.find("_INTERNAL_")) != std::string::npos;) {
    size_t End = Name.find("::", At);
    if (End == std::string::npos)
      break;
    Name.erase(At, End + 2 - At);
  }
  for (size_t At = 0; (At = Name.find("&(", At)) != std::string::npos; ++At) {
    size_t Parameters = 0;
    size_t End = At + 2;
    for (int Depth = 1; Depth > 0 && End < Name.size(); ++End) {
      if (Name[End] == '(' && Depth++ == 1)
        Parameters = End;
      Depth -= Name[End] == ')';
    }
    if (Parameters > 0)
      Name.erase(Parameters, End - Parameters).erase(At + 1, 1);
  }
  return Name;
}

bool sameKernel(const std::string &Left, const std::string &Right) {
  return Left == Right || comparableName(Left) == comparableName(Right);
}

std::string plainName(const std::string &Symbol) {
  std::string Full = demangled(Symbol);
  std::string_view Rest = Full;
  consumePrefix(Rest, "void ");
  std::string Name;
  while (!Rest.empty()) {
    if (consumePrefix(Rest, "(anonymous namespace)::"))
      continue;
    if (Rest[0] == '<' || Rest[0] == '(')
      break;
    Name += Rest[0];
    Rest.remove_prefix(1);
  }
  return Name;
}

} // namespace cudatidy::runtime
