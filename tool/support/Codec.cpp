#include "tool/support/Codec.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cudatidy {

json::Value encode(const std::string &Bytes) {
  if (json::isUTF8(Bytes))
    return Bytes;
  return json::Object{{"hex", toHex(Bytes)}};
}

bool decode(const json::Value &Json, std::string &Bytes) {
  if (std::optional<StringRef> Text = Json.getAsString()) {
    Bytes = Text->str();
    return true;
  }
  const json::Object *Wrapped = Json.getAsObject();
  std::optional<StringRef> Hex =
      Wrapped ? Wrapped->getString("hex") : std::nullopt;
  return Hex && tryGetFromHex(*Hex, Bytes);
}

json::Value encode(const std::map<std::string, std::string> &Table) {
  json::Array Rows;
  for (const auto &[Key, Value] : Table)
    Rows.push_back(encode(std::vector{Key, Value}));
  return Rows;
}

bool decode(const json::Value &Json,
            std::map<std::string, std::string> &Table) {
  std::vector<std::vector<std::string>> Rows;
  Table.clear();
  return decode(Json, Rows) && all_of(Rows, [&](const auto &Row) {
           return Row.size() == 2 && Table.emplace(Row[0], Row[1]).second;
         });
}

bool decode(const json::Value &Json, bool &Flag) {
  Flag = Json.getAsBoolean().value_or(false);
  return Json.kind() == json::Value::Boolean;
}

bool decode(const json::Value &Json, unsigned &Number) {
  std::optional<uint64_t> Wide = Json.getAsUINT64();
  Number = Wide.value_or(0);
  return Wide == Number;
}

bool decode(const json::Value &Json, int64_t &Number) {
  std::optional<int64_t> Found = Json.getAsInteger();
  Number = Found.value_or(0);
  return Found.has_value();
}

Expected<json::Value> parseJson(StringRef Text) {
  constexpr int MaxDepth = 1000;
  int Depth = 0;
  bool InString = false;
  for (size_t I = 0; I < Text.size(); ++I) {
    char Next = Text[I];
    if (Next == '"')
      InString = !InString;
    else if (InString)
      I += Next == '\\';
    else if (Next == ']' || Next == '}')
      --Depth;
    else if ((Next == '[' || Next == '{') && ++Depth > MaxDepth)
      return createStringError("it is nested more than %d deep", MaxDepth);
  }
  return json::parse(Text);
}

json::Value DocumentKind::wrap(json::Value Members) const {
  (*Members.getAsObject())["format"] = Name;
  (*Members.getAsObject())["version"] = Version;
  return Members;
}

Expected<json::Value> DocumentKind::unwrap(StringRef Text) const {
  Expected<json::Value> Root = parseJson(Text);
  if (!Root)
    return createStringError("it is cut short or is not JSON: " +
                             toString(Root.takeError()));
  const json::Object *Members = Root->getAsObject();
  std::optional<int64_t> Found =
      Members ? Members->getInteger("version") : std::nullopt;
  if (!Found || Members->getString("format") != Name)
    return createStringError("it is not a " + Name);
  if (*Found < 1 || *Found > Version)
    return createStringError("it has version " + Twine(*Found) +
                             " of the format, and this cuda-tidy reads " +
                             (Version > 1 ? "up to " : "") + "version " +
                             Twine(Version));
  return Root;
}

std::string toText(const json::Value &Json) {
  std::string Text;
  raw_string_ostream(Text) << Json;
  return Text;
}

} // namespace cudatidy
