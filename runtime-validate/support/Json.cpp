#include "runtime-validate/support/Json.h"
#include "runtime-validate/support/Text.h"
#include <algorithm>
#include <charconv>
#include <cmath>

namespace cudatidy::runtime {
namespace {

constexpr unsigned MaxJsonDepth = 200;
constexpr unsigned EscapedByte = 0xDC00;
constexpr std::string_view EscapeLetters = "\"\\bfnrt/";
constexpr std::string_view EscapedCharacters = "\"\\\b\f\n\r\t/";

void appendCodePoint(std::string &Out, unsigned Code) {
  if (Code < 0x80 ||
      (Code >= EscapedByte + 0x80 && Code <= EscapedByte + 0xFF)) {
    Out += static_cast<char>(Code);
    return;
  }
  unsigned Trailing = Code < 0x800 ? 1 : Code < 0x10000 ? 2 : 3;
  Out += static_cast<char>((0xFF80 >> Trailing) | (Code >> (6 * Trailing)));
  while (Trailing-- > 0)
    Out += static_cast<char>(0x80 | ((Code >> (6 * Trailing)) & 0x3F));
}

class JsonParser {
public:
  explicit JsonParser(std::string_view Text) : Text(Text), Rest(Text) {}

  Result<Json> parse() {
    Json Value;
    bool Whole = readValue(Value, 0);
    skipSpace();
    if (Whole && Rest.empty())
      return Value;
    if (Rest.empty())
      return Failure{"it is cut short"};
    auto Line = 1 + std::count(Text.begin(), Text.end() - Rest.size(), '\n');
    return Failure{"line " + std::to_string(Line) + " is not valid JSON"};
  }

private:
  void skipSpace() {
    Rest.remove_prefix(
        std::min(Rest.find_first_not_of(" \t\r\n"), Rest.size()));
  }

  bool accept(std::string_view Token) {
    skipSpace();
    return consumePrefix(Rest, Token);
  }

  bool readValue(Json &Value, unsigned Depth) {
    if (Depth > MaxJsonDepth)
      return false;
    if (accept("null"))
      return true;
    if (bool True = accept("true"); True || accept("false")) {
      Value.Is = Json::Kind::Boolean;
      Value.Integer = True;
      return true;
    }
    if (accept("\"")) {
      Value.Is = Json::Kind::String;
      return readString(Value.String);
    }
    if (bool Keyed = accept("{"); Keyed || accept("["))
      return readItems(Value, Keyed, Depth);
    return readNumber(Value);
  }

  bool readItems(Json &Value, bool Keyed, unsigned Depth) {
    Value.Is = Keyed ? Json::Kind::Object : Json::Kind::Array;
    std::string_view Close = Keyed ? "}" : "]";
    if (accept(Close))
      return true;
    do {
      if (Keyed && !(accept("\"") && readString(Value.Keys.emplace_back()) &&
                     accept(":")))
        return false;
      if (!readValue(Value.Items.emplace_back(), Depth + 1))
        return false;
    } while (accept(","));
    return accept(Close);
  }

  bool readNumber(Json &Value) {
    std::string_view Digits =
        Rest.substr(0, Rest.find_first_not_of("+-.0123456789eE"));
    if (std::optional<int64_t> Whole = parseInteger(Digits)) {
      Value.Is = Json::Kind::Integer;
      Value.Integer = *Whole;
    } else {
      const char *End = Digits.data() + Digits.size();
      auto Read = std::from_chars(End - Digits.size(), End, Value.Real);
      if (Read.ec != std::errc() || Read.ptr != End)
        return false;
      Value.Is = Json::Kind::Real;
    }
    Rest.remove_prefix(Digits.size());
    return true;
  }

  /// Reads `\uXXXX` from the start of \p From.
  static std::optional<unsigned> codeUnit(std::string_view From) {
    if (!consumePrefix(From, "\\u") || From.size() < 4)
      return std::nullopt;
    std::optional<int64_t> Code = parseInteger(From.substr(0, 4), 16);
    if (!Code || *Code < 0)
      return std::nullopt;
    return static_cast<unsigned>(*Code);
  }

  bool readEscape(std::string &Out) {
    if (std::optional<unsigned> Code = codeUnit(Rest)) {
      Rest.remove_prefix(6);
      std::optional<unsigned> Low = codeUnit(Rest);
      if ((*Code & 0xFC00) == 0xD800 && Low && (*Low & 0xFC00) == 0xDC00) {
        Code = 0x10000 + ((*Code & 0x3FF) << 10) + (*Low & 0x3FF);
        Rest.remove_prefix(6);
      }
      appendCodePoint(Out, *Code);
      return true;
    }
    Rest.remove_prefix(1);
    size_t Letter =
        Rest.empty() ? std::string_view::npos : EscapeLetters.find(Rest[0]);
    if (Letter == std::string_view::npos)
      return false;
    Out += EscapedCharacters[Letter];
    Rest.remove_prefix(1);
    return true;
  }

  bool readString(std::string &Out) {
    while (!consumePrefix(Rest, "\"")) {
      if (Rest.empty())
        return false;
      if (Rest[0] != '\\') {
        Out += Rest[0];
        Rest.remove_prefix(1);
      } else if (!readEscape(Out)) {
        return false;
      }
    }
    return true;
  }

  std::string_view Text;
  std::string_view Rest;
};

void writeJsonString(std::string &Out, std::string_view Text) {
  Out += '"';
  while (!Text.empty()) {
    auto Byte = static_cast<unsigned char>(Text[0]);
    size_t Length = utf8Length(Text);
    size_t Letter = EscapedCharacters.find(Text[0]);
    if (Letter != std::string_view::npos && Byte != '/')
      Out += {'\\', EscapeLetters[Letter]};
    else if (Byte < 0x20 || Length == 0)
      Out += format("\\u%04x", Byte < 0x20 ? Byte : EscapedByte + Byte);
    else
      Out += Text.substr(0, Length);
    Text.remove_prefix(std::max<size_t>(Length, 1));
  }
  Out += '"';
}

/// \p Indent is a line break and spaces, or empty for no line breaks.
void writeJson(std::string &Out, const Json &Value, const std::string &Indent) {
  switch (Value.Is) {
  case Json::Kind::Null:
    Out += "null";
    return;
  case Json::Kind::Boolean:
    Out += Value.Integer ? "true" : "false";
    return;
  case Json::Kind::Integer:
    Out += std::to_string(Value.Integer);
    return;
  case Json::Kind::Real:
    Out += format("%.9g", std::isfinite(Value.Real) ? Value.Real : 0.0);
    return;
  case Json::Kind::String:
    writeJsonString(Out, Value.String);
    return;
  case Json::Kind::Array:
  case Json::Kind::Object:
    break;
  }
  bool Keyed = Value.Is == Json::Kind::Object;
  bool Flat = Indent.empty() ||
              std::all_of(Value.Items.begin(), Value.Items.end(),
                          [](const Json &Item) { return Item.Items.empty(); });
  std::string Inner = Flat ? "" : Indent + "  ";
  Out += Keyed ? '{' : '[';
  for (size_t I = 0; I < Value.Items.size(); ++I) {
    Out += I == 0 ? "" : Flat ? ", " : ",";
    Out += Inner;
    if (Keyed) {
      writeJsonString(Out, Value.Keys[I]);
      Out += ": ";
    }
    writeJson(Out, Value.Items[I], Inner);
  }
  Out += Flat ? "" : Indent;
  Out += Keyed ? '}' : ']';
}

} // namespace

size_t utf8Length(std::string_view Text) {
  auto At = [&](size_t I) {
    return I < Text.size() ? static_cast<unsigned char>(Text[I]) : 0;
  };
  int Lead = At(0);
  if (Lead < 0x80)
    return 1;
  if (Lead < 0xC2 || Lead > 0xF4)
    return 0;
  // The second byte rules out overlong forms, surrogates and too large codes.
  int Lowest = Lead == 0xE0 ? 0xA0 : Lead == 0xF0 ? 0x90 : 0x80;
  int Highest = Lead == 0xED ? 0x9F : Lead == 0xF4 ? 0x8F : 0xBF;
  if (At(1) < Lowest || At(1) > Highest)
    return 0;
  size_t Length = Lead < 0xE0 ? 2 : Lead < 0xF0 ? 3 : 4;
  for (size_t I = 2; I < Length; ++I)
    if ((At(I) & 0xC0) != 0x80)
      return 0;
  return Length;
}

Result<Json> Json::parse(std::string_view Text) {
  return JsonParser(Text).parse();
}

std::string Json::str(bool Indented) const {
  std::string Out;
  writeJson(Out, *this, Indented ? "\n" : "");
  return Out;
}

const Json *Json::member(std::string_view Key) const {
  auto Found = std::find(Keys.begin(), Keys.end(), Key);
  return Found == Keys.end() ? nullptr : &Items[Found - Keys.begin()];
}

void Json::add(std::string Key, Json Value) {
  Is = Kind::Object;
  Keys.push_back(std::move(Key));
  Items.push_back(std::move(Value));
}

} // namespace cudatidy::runtime
