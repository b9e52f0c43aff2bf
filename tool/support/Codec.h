// Turns plain structs into JSON and back, byte for byte. A struct takes part by
// specialising Fields, and an enum by specialising Enumerators.

#ifndef CUDA_TIDY_TOOL_SUPPORT_CODEC_H
#define CUDA_TIDY_TOOL_SUPPORT_CODEC_H

#include "llvm/Support/JSON.h"
#include <array>
#include <map>

namespace cudatidy {

/// `static void visit(auto &Record, auto Field)` calls `Field(Name, Member)`
/// for each member.
template <typename T> struct Fields;

template <typename T>
concept HasFields = requires { sizeof(Fields<T>); };

/// A third argument of `Field`, for a member that an earlier version of a
/// stored format lacks. It then keeps its default.
struct Added {};

/// `static constexpr T Last` is the last of enumerators that count from 0.
template <typename T> struct Enumerators;

template <typename T>
concept HasEnumerators = requires { sizeof(Enumerators<T>); };

/// Source text and paths need not be UTF-8, which JSON strings must be.
llvm::json::Value encode(const std::string &Bytes);
bool decode(const llvm::json::Value &Json, std::string &Bytes);

llvm::json::Value encode(const std::map<std::string, std::string> &Table);
bool decode(const llvm::json::Value &Json,
            std::map<std::string, std::string> &Table);

inline llvm::json::Value encode(bool Flag) { return Flag; }
inline llvm::json::Value encode(unsigned Number) { return Number; }
inline llvm::json::Value encode(int64_t Number) { return Number; }
bool decode(const llvm::json::Value &Json, bool &Flag);
bool decode(const llvm::json::Value &Json, unsigned &Number);
bool decode(const llvm::json::Value &Json, int64_t &Number);

template <HasEnumerators T> llvm::json::Value encode(T Choice) {
  return static_cast<unsigned>(Choice);
}

template <HasEnumerators T>
bool decode(const llvm::json::Value &Json, T &Choice) {
  unsigned Number = 0;
  if (!decode(Json, Number) ||
      Number > static_cast<unsigned>(Enumerators<T>::Last))
    return false;
  Choice = static_cast<T>(Number);
  return true;
}

template <typename T, size_t Size>
llvm::json::Value encode(const std::array<T, Size> &Items);
template <typename T, size_t Size>
bool decode(const llvm::json::Value &Json, std::array<T, Size> &Items);

template <typename T> llvm::json::Value encode(const std::optional<T> &Item);
template <typename T>
bool decode(const llvm::json::Value &Json, std::optional<T> &Item);

template <typename T> llvm::json::Value encode(const std::vector<T> &Items);
template <typename T>
bool decode(const llvm::json::Value &Json, std::vector<T> &Items);

template <HasFields T> llvm::json::Value encode(const T &Record) {
  llvm::json::Object Members;
  Fields<T>::visit(Record, [&](llvm::StringRef Name, const auto &Member,
                               auto...) { Members[Name] = encode(Member); });
  return Members;
}

template <HasFields T> bool decode(const llvm::json::Value &Json, T &Record) {
  const llvm::json::Object *Members = Json.getAsObject();
  bool Valid = Members != nullptr;
  Fields<T>::visit(Record, [&](llvm::StringRef Name, auto &Member,
                               auto... IsAdded) {
    const llvm::json::Value *Found = Valid ? Members->get(Name) : nullptr;
    Valid = Found ? decode(*Found, Member) : Valid && sizeof...(IsAdded) > 0;
  });
  return Valid;
}

template <typename T> llvm::json::Value encode(const std::vector<T> &Items) {
  llvm::json::Array Encoded;
  for (const T &Item : Items)
    Encoded.push_back(encode(Item));
  return Encoded;
}

template <typename T>
bool decode(const llvm::json::Value &Json, std::vector<T> &Items) {
  const llvm::json::Array *Encoded = Json.getAsArray();
  Items.clear();
  return Encoded && llvm::all_of(*Encoded, [&](const llvm::json::Value &Item) {
           return decode(Item, Items.emplace_back());
         });
}

template <typename T, size_t Size>
llvm::json::Value encode(const std::array<T, Size> &Items) {
  return encode(std::vector<T>(Items.begin(), Items.end()));
}

template <typename T, size_t Size>
bool decode(const llvm::json::Value &Json, std::array<T, Size> &Items) {
  std::vector<T> Read;
  if (!decode(Json, Read) || Read.size() != Size)
    return false;
  llvm::move(Read, Items.begin());
  return true;
}

template <typename T> llvm::json::Value encode(const std::optional<T> &Item) {
  return Item ? encode(*Item) : nullptr;
}

template <typename T>
bool decode(const llvm::json::Value &Json, std::optional<T> &Item) {
  Item.reset();
  return Json.getAsNull() || decode(Json, Item.emplace());
}

/// llvm::json::parse(), but it refuses nesting that would overflow the stack.
llvm::Expected<llvm::json::Value> parseJson(llvm::StringRef Text);

std::string toText(const llvm::json::Value &Json);

/// A format that is stored between runs.
struct DocumentKind {
  llvm::StringLiteral Name;
  unsigned Version;

  /// \p Members, and those that name this kind and version.
  llvm::json::Value wrap(llvm::json::Value Members) const;
  /// Parses \p Text, which must be of this kind and of no later version. The
  /// caller upgrades an earlier one.
  llvm::Expected<llvm::json::Value> unwrap(llvm::StringRef Text) const;
};

template <typename T> bool decodeText(llvm::StringRef Text, T &Record) {
  std::optional<llvm::json::Value> Json =
      llvm::expectedToOptional(parseJson(Text));
  return Json && decode(*Json, Record);
}

} // namespace cudatidy

#endif
