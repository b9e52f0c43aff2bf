// Launches as plain data, which outlives the syntax tree that they were traced
// in. The records mirror those of Launch.h and Term.h.

#ifndef CUDA_TIDY_ANALYSIS_MODEL_LAUNCHSUMMARY_H
#define CUDA_TIDY_ANALYSIS_MODEL_LAUNCHSUMMARY_H

#include "analysis/domain/Term.h"
#include <vector>

namespace cudatidy {
namespace summary {

/// An index into LaunchSummary::Terms.
using TermIndex = int64_t;
inline constexpr TermIndex NoTerm = -1;

struct Place {
  /// Absolute; empty for no place.
  std::string File;
  unsigned Offset = 0;
  bool operator==(const Place &) const = default;
};

struct Symbol {
  SymbolKind Kind = SymbolKind::Opaque;
  std::string Name;
  Place Location;
  int64_t Lowest = INT64_MIN;
  int64_t Highest = INT64_MAX;
  /// The inputs that it was computed from.
  std::vector<TermIndex> Sources;
  Storage Where = Storage::Unknown;
  unsigned Alignment = 1;
  unsigned ElementBytes = 0;
  TermIndex Bytes = NoTerm;
  bool IsFromOutside = false;
  /// In a FunctionSummary: it is what the caller has at this address, in so
  /// many bytes.
  TermIndex ReadAt = NoTerm;
  int64_t ReadBytes = 0;

  bool operator==(const Symbol &) const = default;
};

struct Term {
  TermKind Kind = TermKind::Constant;
  std::vector<TermIndex> Operands;
  /// Of a constant or a sum, with one coefficient for each operand.
  int64_t Constant = 0;
  std::vector<int64_t> Coefficients;
  std::optional<Symbol> Description;
  bool operator==(const Term &) const = default;
};

struct Widening {
  Place Location;
  unsigned FromBytes = 0;
  unsigned ToAlignment = 1;
  bool GivesType = false;
  std::string ToType;
  bool operator==(const Widening &) const = default;
};

struct Scalar {
  /// Bytes from the start of the argument.
  int64_t Offset = 0;
  TermIndex Value = NoTerm;
  std::vector<Widening> Casts;
  bool operator==(const Scalar &) const = default;
};

struct Loop {
  TermIndex Counter = NoTerm;
  TermIndex Continues = NoTerm;
  bool operator==(const Loop &) const = default;
};

struct Transfer {
  bool Stores = false;
  TermIndex Address = NoTerm;
  TermIndex Bytes = NoTerm;
  std::vector<TermIndex> Guard;
  bool operator==(const Transfer &) const = default;
};

struct HeldValue {
  TermIndex Address = NoTerm;
  int64_t Bytes = 0;
  bool IsPointer = false;
  Scalar Content;
  bool WasStored = true;

  bool operator==(const HeldValue &) const = default;
};

/// How much a call tells its callee.
enum class Weight : uint8_t {
  None,     ///< It hands on objects of which nothing is known.
  Sizes,    ///< It passes integers, or has checked something.
  Pointers, ///< It passes an allocation, or an offset into one.
};

struct WrittenShape {
  Place Begin;
  Place End;
  bool IsDim3 = false;
  bool operator==(const WrittenShape &) const = default;
};

struct Launch {
  Place Location;
  std::array<TermIndex, 3> Grid = {NoTerm, NoTerm, NoTerm};
  std::array<TermIndex, 3> Block = {NoTerm, NoTerm, NoTerm};
  TermIndex SharedBytes = NoTerm;
  std::vector<TermIndex> Guard;
  std::vector<std::vector<Scalar>> Arguments;
  std::vector<Loop> Loops;
  std::vector<Transfer> Transfers;
  std::vector<int64_t> RoundedDown;
  std::vector<TermIndex> SharedBuffers;
  WrittenShape WrittenGrid;
  WrittenShape WrittenBlock;
  std::vector<TermIndex> LoopEntries;
  std::vector<HeldValue> Memory;
  std::string EntryName;
  Place Entry;
  std::vector<Place> Callers;
  Weight Tells = Weight::None;
  /// The driver passes the arguments as bytes.
  bool IsUntyped = false;
  bool operator==(const Launch &) const = default;
};

} // namespace summary

/// The launches that one translation unit makes of one kernel, or its calls of
/// one host function. It may have been read from a file, so whoever uses it
/// checks its indices and numbers.
struct LaunchSummary {
  /// The mangled name.
  std::string Kernel;
  /// Each refers only to earlier ones.
  std::vector<summary::Term> Terms;
  std::vector<summary::Launch> Launches;
  bool operator==(const LaunchSummary &) const = default;
};

/// Those of one translation unit, at most one for each kernel.
using LaunchSummaries = std::vector<LaunchSummary>;

/// What a host function does for its caller. Like a LaunchSummary, it may be
/// damaged.
struct FunctionSummary {
  /// The mangled name.
  std::string Function;
  std::vector<summary::Term> Terms;
  /// A symbol for each argument, or for the address of one that is an object.
  /// Then come `this` and the address of the result.
  std::vector<summary::TermIndex> Parameters;
  /// What holds if it returns.
  std::vector<summary::TermIndex> Ensures;
  std::vector<summary::HeldValue> Stores;

  bool operator==(const FunctionSummary &) const = default;
};

} // namespace cudatidy

#endif
