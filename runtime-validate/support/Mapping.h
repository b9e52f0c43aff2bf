// Converts between structs and JSON. A struct takes part by listing its members
// once, in `fields()`; an enumeration by an overload of `enumNames()`. Every
// member is required, except a std::optional. Unknown keys are ignored.

#ifndef CUDA_TIDY_RUNTIME_VALIDATE_SUPPORT_MAPPING_H
#define CUDA_TIDY_RUNTIME_VALIDATE_SUPPORT_MAPPING_H

#include "runtime-validate/support/Json.h"
#include <array>
#include <type_traits>

namespace cudatidy::runtime {

using EnumNames = std::vector<std::string_view>;

template <typename Enum> std::string nameOf(Enum Value) {
  return std::string(enumNames(Value)[static_cast<size_t>(Value)]);
}

template <typename T> inline constexpr bool IsOptional = false;
template <typename T> inline constexpr bool IsOptional<std::optional<T>> = true;
template <typename T> inline constexpr bool IsVector = false;
template <typename T> inline constexpr bool IsVector<std::vector<T>> = true;
template <typename T> inline constexpr bool IsArray = false;
template <typename T, size_t N>
inline constexpr bool IsArray<std::array<T, N>> = true;

template <typename T> Json toJson(const T &Value) {
  Json Out;
  if constexpr (IsOptional<T>) {
    if (Value)
      Out = toJson(*Value);
  } else if constexpr (std::is_enum_v<T>) {
    Out = toJson(nameOf(Value));
  } else if constexpr (std::is_integral_v<T>) {
    Out.Is =
        std::is_same_v<T, bool> ? Json::Kind::Boolean : Json::Kind::Integer;
    Out.Integer = static_cast<int64_t>(Value);
  } else if constexpr (std::is_floating_point_v<T>) {
    Out.Is = Json::Kind::Real;
    Out.Real = Value;
  } else if constexpr (std::is_same_v<T, std::string>) {
    Out.Is = Json::Kind::String;
    Out.String = Value;
  } else if constexpr (IsVector<T> || IsArray<T>) {
    Out.Is = Json::Kind::Array;
    for (const auto &Item : Value)
      Out.Items.push_back(toJson(Item));
  } else {
    Out.Is = Json::Kind::Object;
    const_cast<T &>(Value).fields([&](const char *Key, const auto &Member) {
      if (Json Item = toJson(Member); Item.Is != Json::Kind::Null)
        Out.add(Key, std::move(Item));
    });
  }
  return Out;
}

/// On failure, \p Where is the path of the first member that does not fit.
template <typename T>
bool readJson(const Json &From, T &Value, std::string &Where) {
  if constexpr (IsOptional<T>) {
    return From.Is == Json::Kind::Null ||
           readJson(From, Value.emplace(), Where);
  } else if constexpr (std::is_enum_v<T>) {
    EnumNames Names = enumNames(Value);
    for (size_t I = 0; I < Names.size(); ++I) {
      Value = static_cast<T>(I);
      if (Names[I] == From.String)
        return true;
    }
    return false;
  } else if constexpr (std::is_same_v<T, bool>) {
    Value = From.Integer != 0;
    return From.Is == Json::Kind::Boolean;
  } else if constexpr (std::is_integral_v<T>) {
    Value = static_cast<T>(From.Integer);
    return From.Is == Json::Kind::Integer &&
           static_cast<int64_t>(Value) == From.Integer &&
           (std::is_signed_v<T> || From.Integer >= 0);
  } else if constexpr (std::is_floating_point_v<T>) {
    Value = From.Is == Json::Kind::Real ? From.Real
                                        : static_cast<double>(From.Integer);
    return From.Is == Json::Kind::Real || From.Is == Json::Kind::Integer;
  } else if constexpr (std::is_same_v<T, std::string>) {
    Value = From.String;
    return From.Is == Json::Kind::String;
  } else if constexpr (IsVector<T> || IsArray<T>) {
    if constexpr (IsVector<T>)
      Value.resize(From.Items.size());
    if (From.Is != Json::Kind::Array || From.Items.size() != Value.size())
      return false;
    for (size_t I = 0; I < Value.size(); ++I)
      if (!readJson(From.Items[I], Value[I], Where)) {
        Where.insert(0, "[" + std::to_string(I) + "]");
        return false;
      }
    return true;
  } else {
    bool Fits = From.Is == Json::Kind::Object;
    Value.fields([&](const char *Key, auto &Member) {
      const Json Absent;
      const Json *Item = From.member(Key);
      if (Fits && !readJson(Item ? *Item : Absent, Member, Where)) {
        Where.insert(0, std::string(".") + Key);
        Fits = false;
      }
    });
    return Fits;
  }
}

template <typename T> Result<T> fromJson(const Json &From) {
  T Value{};
  std::string Where;
  if (readJson(From, Value, Where))
    return Value;
  return Failure{(Where.empty() ? "its content" : "'" + Where + "'") +
                 " is missing or not valid"};
}

template <typename T> Result<T> fromJsonText(std::string_view Text) {
  Result<Json> Parsed = Json::parse(Text);
  if (!Parsed)
    return Parsed.failure();
  return fromJson<T>(*Parsed);
}

} // namespace cudatidy::runtime

#endif
