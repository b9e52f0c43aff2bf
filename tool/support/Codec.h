// Turns plain structs into JSON and back, byte for byte. A struct takes part by
// specialising Fields.

#ifndef CUDA_TIDY_TOOL_SUPPORT_CODEC_H
#define CUDA_TIDY_TOOL_SUPPORT_CODEC_H

#include "llvm/Support/JSON.h"
#include <map>

namespace cudatidy {

/// `static void visit(auto &Record, auto Field)` calls `Field(Name, Member)`
/// for each member.
template <typename T> struct Fields;

template <typename T>
concept HasFields = requires { sizeof(Fields<T>); };

/// Source text and paths need not be UTF-8, which JSON strings must be.
llvm::json::Value encode(const std::string &Bytes);
bool decode(const llvm::json::Value &Json, std::string &Bytes);

llvm::json::Value encode(const std::map<std::string, std::string> &Table);
bool decode(const llvm::json::Value &Json,
            std::map<std::string, std::string> &Table);

llvm::json::Value encode(const llvm::json::Object &Object);
bool decode(const llvm::json::Value &Json, llvm::json::Object &Object);

inline llvm::json::Value encode(bool Flag) { return Flag; }
inline llvm::json::Value encode(unsigned Number) { return Number; }
bool decode(const llvm::json::Value &Json, bool &Flag);
bool decode(const llvm::json::Value &Json, unsigned &Number);

template <typename T> llvm::json::Value encode(const std::vector<T> &Items);
template <typename T>
bool decode(const llvm::json::Value &Json, std::vector<T> &Items);

template <HasFields T> llvm::json::Value encode(const T &Record) {
  llvm::json::Object Members;
  Fields<T>::visit(Record, [&](llvm::StringRef Name, const auto &Member) {
    Members[Name] = encode(Member);
  });
  return Members;
}

template <HasFields T> bool decode(const llvm::json::Value &Json, T &Record) {
  const llvm::json::Object *Members = Json.getAsObject();
  bool Valid = Members != nullptr;
  Fields<T>::visit(Record, [&](llvm::StringRef Name, auto &Member) {
    const llvm::json::Value *Found = Valid ? Members->get(Name) : nullptr;
    Valid = Found && decode(*Found, Member);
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

/// llvm::json::parse(), but it refuses nesting that would overflow the stack.
llvm::Expected<llvm::json::Value> parseJson(llvm::StringRef Text);

std::string toText(const llvm::json::Value &Json);

/// A format that is stored between runs.
struct DocumentKind {
  llvm::StringLiteral Name;
  unsigned Version;

  /// \p Members, and those that name this kind and version.
  llvm::json::Value wrap(llvm::json::Value Members) const;
  /// Parses \p Text, which must be of this kind and version.
  llvm::Expected<llvm::json::Value> unwrap(llvm::StringRef Text) const;
};

template <typename T> bool decodeText(llvm::StringRef Text, T &Record) {
  std::optional<llvm::json::Value> Json =
      llvm::expectedToOptional(parseJson(Text));
  return Json && decode(*Json, Record);
}

} // namespace cudatidy

#endif
